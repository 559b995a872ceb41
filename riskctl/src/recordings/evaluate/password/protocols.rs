//! Which entries teach, and which are judged.

use signals::keys::Keystroke;

/// An impostor's tries, and the logins of a day in the sparse protocol.
const TRIES: usize = 5;

pub type Entries<'a> = Vec<&'a [Keystroke]>;

/// One person's recordings, in order.
pub struct Subject<'a>(pub Vec<Entries<'a>>);

/// One person's part in one round of a protocol. It is empty where they lack the entries.
#[derive(Default)]
pub struct Part<'a> {
    /// All that they have enrolled on so far.
    pub enrolment: Entries<'a>,
    pub as_owner: Entries<'a>,
    pub as_impostor: Entries<'a>,
}

pub struct Protocol {
    /// Its name in JSON.
    pub key: &'static str,
    pub name: &'static str,
    pub method: &'static str,
    /// A person's part in each round.
    pub rounds: for<'a> fn(&Subject<'a>) -> Vec<Part<'a>>,
}

pub const STANDARD: Protocol = Protocol {
    key: "standard",
    name: "Standard",
    method: "each enrols on entries 1 to 200 and is tested on 201 to 400, against everyone \
             else's first 5",
    rounds: |subject| halves(subject, 0),
};

pub const PRACTISED: Protocol = Protocol {
    key: "practised",
    name: "Practised impostors",
    method: "the same, against their entries 201 to 205",
    rounds: |subject| halves(subject, 200),
};

pub const SPARSE: Protocol = Protocol {
    key: "sparse",
    name: "Sparse",
    method: "each enrols on 10 entries; the first 5 of each later recording are tested against \
             everyone else's, and then learnt",
    rounds: sparse,
};

pub const TOUCH: Protocol = Protocol {
    key: "touch",
    name: "Touch",
    method: "each enrols on 30 entries and is tested on later recordings, against everyone \
             else's last 5",
    rounds: touch,
};

/// Its subjects have two recordings: what enrols, and the rest.
pub const SPLIT: Protocol = Protocol {
    key: "split",
    name: "Split",
    method: "each is tested on what they did not enrol on, against the same of everyone else",
    rounds: |subject| match subject.0.as_slice() {
        [enrolment, tests] => vec![Part {
            enrolment: enrolment.clone(),
            as_owner: tests.clone(),
            as_impostor: tests.clone(),
        }],
        _ => Vec::new(),
    },
};

impl Subject<'_> {
    pub fn has_touches(&self) -> bool {
        let mut strokes = self.0.iter().flatten().copied().flatten();
        strokes.any(|stroke| stroke.touch.is_some())
    }
}

fn halves<'a>(subject: &Subject<'a>, practice: usize) -> Vec<Part<'a>> {
    let all = subject.0.concat();
    let run = |from, count| Vec::from(all.get(from..from + count).unwrap_or_default());
    vec![Part {
        enrolment: run(0, 200),
        as_owner: run(200, 200),
        as_impostor: run(practice, TRIES),
    }]
}

fn sparse<'a>(subject: &Subject<'a>) -> Vec<Part<'a>> {
    let first = subject.0.first().and_then(|day| day.get(..10));
    let Some(mut learnt) = first.filter(|_| !subject.has_touches()).map(Vec::from) else {
        return Vec::new();
    };
    let round = |day: &Entries<'a>| {
        let logins: Entries = day.iter().copied().take(TRIES).collect();
        let enrolment = learnt.clone();
        learnt.extend(&logins);
        Part {
            enrolment,
            as_owner: logins.clone(),
            as_impostor: logins,
        }
    };
    subject.0.iter().skip(1).map(round).collect()
}

fn touch<'a>(subject: &Subject<'a>) -> Vec<Part<'a>> {
    const ENROLMENT: usize = 30;
    if !subject.has_touches() {
        return Vec::new();
    }
    let mut part = Part::default();
    for recording in &subject.0 {
        match part.enrolment.len() {
            ..ENROLMENT => part.enrolment.extend(recording),
            _ => part.as_owner.extend(recording),
        }
    }
    part.enrolment.truncate(ENROLMENT);
    part.as_impostor = subject.0.concat().into_iter().rev().take(TRIES).collect();
    vec![part]
}
