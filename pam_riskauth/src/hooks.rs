//! What each PAM stage asks riskd, and what it makes of the answer.

use crate::PamResult;
use crate::ffi::{self, Item, Style};
use crate::transaction::{BRIEFLY, MODERATELY, Note, PATIENTLY, Transaction};
use pamsm::{PamError, PamLibExt};
use protocol::Secret;
use protocol::socket::{Emergency, Request, Verdict};
use std::ffi::CStr;
use std::time::Duration;

const TRIES_AT_A_NEW_PASSWORD: usize = 3;

pub fn authenticate(transaction: &Transaction) -> PamResult<()> {
    // Lockers reuse one handle for every attempt.
    for note in [Note::Authenticated, Note::MustChange, Note::Hung] {
        transaction.note(note, false)?;
    }
    let attempt = transaction.attempt()?;
    let is_sudo = attempt.service.starts_with("sudo");
    let patience = match transaction.ask(&Request::Begin(attempt), BRIEFLY)? {
        Verdict::Observe => MODERATELY,
        Verdict::Prompt => PATIENTLY,
        // Any milder code makes sudo try again, and then report wrong passwords.
        Verdict::Deny if is_sudo => return Err(PamError::ABORT),
        Verdict::Deny => return Err(PamError::PERM_DENIED),
        _ => return Err(PamError::IGNORE),
    };
    // It stays in the transaction, for the modules below.
    let password = secret(transaction.pam.get_authtok(None)?);
    transaction.delay_failure();
    let mut verdict = check(transaction, password.clone(), patience)?;
    if verdict == Verdict::ChangeFirst {
        let new = choose_password(transaction, &password).or(Err(PamError::AUTH_ERR))?;
        verdict = check(transaction, new, patience)?;
    }
    conclude(transaction, verdict)
}

pub fn set_credentials(transaction: &Transaction) -> PamResult<()> {
    let is_ours = transaction.noted(Note::Authenticated);
    is_ours.then_some(()).ok_or(PamError::IGNORE)
}

pub fn account(transaction: &Transaction) -> PamResult<()> {
    match admit(transaction) {
        // Even if riskd has gone since it took the password.
        Ok(()) | Err(PamError::IGNORE) if transaction.noted(Note::MustChange) => {
            Err(PamError::NEW_AUTHTOK_REQD)
        }
        result => result,
    }
}

fn admit(transaction: &Transaction) -> PamResult<()> {
    if transaction.noted(Note::Hung) {
        return Err(PamError::IGNORE);
    }
    let ask = || transaction.ask(&Request::Account(transaction.attempt()?), MODERATELY);
    let verdict = match ask()? {
        // Once riskd has said no, its falling silent must not turn that into a yes.
        first @ (Verdict::Prompt | Verdict::OfferOverride) => {
            confirm(transaction, first == Verdict::OfferOverride)
                .and_then(|()| ask())
                .unwrap_or(Verdict::Deny)
        }
        verdict => verdict,
    };
    match verdict {
        Verdict::Ignore => Err(PamError::IGNORE),
        Verdict::Allow => Ok(()),
        _ => Err(PamError::PERM_DENIED),
    }
}

/// Asks for the password that the access rules want, and for an override its reason first.
fn confirm(transaction: &Transaction, is_override: bool) -> PamResult<()> {
    let pam = transaction.pam;
    let reason = is_override
        .then(|| ffi::ask_text(pam, c"In an emergency, give the reason. It is recorded: "));
    let emergency = reason.transpose()?.map(|reason| Emergency {
        resource: None,
        reason,
    });
    if emergency
        .as_ref()
        .is_some_and(|emergency| emergency.reason.trim().is_empty())
    {
        return Err(PamError::PERM_DENIED);
    }
    // It keeps the password out of the typing signal.
    transaction.ask(&Request::Begin(transaction.attempt()?), BRIEFLY)?;
    let (attempt, password) = (
        transaction.attempt()?,
        ffi::ask_secret(pam, c"Your password: ")?,
    );
    match transaction.ask(
        &Request::Confirm {
            attempt,
            password,
            emergency,
        },
        PATIENTLY,
    )? {
        Verdict::Allow => Ok(()),
        _ => Err(PamError::PERM_DENIED),
    }
}

/// Succeeds for directory users alone, which lets the stack create their homes.
pub fn open_session(transaction: &Transaction) -> PamResult<()> {
    if transaction.noted(Note::Hung) {
        return Err(PamError::IGNORE);
    }
    match transaction.ask(&Request::OpenSession(transaction.attempt()?), BRIEFLY)? {
        Verdict::Allow => Ok(()),
        Verdict::Deny => Err(PamError::PERM_DENIED),
        _ => Err(PamError::IGNORE),
    }
}

/// The first `chauthtok` pass: claims a directory account, and asks for its current password.
pub fn prepare_change(transaction: &Transaction) -> PamResult<()> {
    match transaction.ask(&Request::BeginChange(transaction.attempt()?), PATIENTLY)? {
        Verdict::Prompt => {}
        Verdict::Ignore => return Err(PamError::IGNORE),
        _ => return Err(PamError::AUTHTOK_ERR),
    }
    let old = ffi::ask_secret(transaction.pam, c"Current password: ")?;
    ffi::set(transaction.pam, Item::OldPassword, old.expose())?;
    transaction.note(Note::Changing, true)
}

/// The second pass.
pub fn change_password(transaction: &Transaction) -> PamResult<()> {
    if !transaction.noted(Note::Changing) {
        return Err(PamError::IGNORE);
    }
    let pam = transaction.pam;
    let old = secret(pam.get_cached_oldauthtok()?);
    // A quality checker above has asked already, and asking again would go round it.
    let changed = match pam.get_cached_authtok()? {
        None => choose_password(transaction, &old).is_ok(),
        new => submit(transaction, &old, &secret(new)) == Ok(Verdict::Allow),
    };
    changed.then_some(()).ok_or(PamError::AUTHTOK_ERR)?;
    transaction.note(Note::MustChange, false)
}

fn check(transaction: &Transaction, password: Secret, patience: Duration) -> PamResult<Verdict> {
    let attempt = transaction.attempt()?;
    transaction.ask(&Request::Authenticate { attempt, password }, patience)
}

fn conclude(transaction: &Transaction, verdict: Verdict) -> PamResult<()> {
    match verdict {
        Verdict::Allow | Verdict::AllowThenChange => {
            transaction.note(Note::MustChange, verdict == Verdict::AllowThenChange)?;
            transaction.note(Note::Authenticated, true)
        }
        Verdict::Ignore => Err(PamError::IGNORE),
        Verdict::Deny => Err(PamError::PERM_DENIED),
        Verdict::Unavailable => Err(PamError::AUTHINFO_UNAVAIL),
        _ => Err(PamError::AUTH_ERR),
    }
}

/// Asks for new passwords until the directory takes one, and returns it.
fn choose_password(transaction: &Transaction, old: &Secret) -> PamResult<Secret> {
    let pam = transaction.pam;
    for _ in 0..TRIES_AT_A_NEW_PASSWORD {
        let new = ffi::ask_secret(pam, c"New password: ")?;
        // A caller that cannot prompt gives the same answer to every question.
        if new == *old || new.is_empty() || new.expose().len() > Secret::MAX_LEN {
            ffi::show(pam, Style::Error, "The password has not been changed.");
            break;
        }
        if new != ffi::ask_secret(pam, c"Retype new password: ")? {
            ffi::show(pam, Style::Error, "The passwords do not match.");
            continue;
        }
        match submit(transaction, old, &new)? {
            Verdict::Allow => {
                ffi::set(pam, Item::Password, new.expose())?;
                return Ok(new);
            }
            Verdict::WeakPassword => {}
            _ => break,
        }
    }
    Err(PamError::AUTHTOK_ERR)
}

fn submit(transaction: &Transaction, old: &Secret, new: &Secret) -> PamResult<Verdict> {
    let request = Request::ChangePassword {
        attempt: transaction.attempt()?,
        old: old.clone(),
        new: new.clone(),
    };
    transaction.ask(&request, PATIENTLY)
}

/// An overlong password is cut as pam_unix cuts it, so that riskd still sees the attempt.
fn secret(item: Option<&CStr>) -> Secret {
    let bytes = item.map_or(&[][..], CStr::to_bytes);
    bytes.get(..Secret::MAX_LEN).unwrap_or(bytes).into()
}
