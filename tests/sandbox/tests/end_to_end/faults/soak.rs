//! Simulated days of logins, through which riskd must not grow.

use super::*;
use sandbox::{Clocks, LOCAL_ACCOUNT};
use std::fs;

const CLIENTS: usize = 8;
const LOG_LIMIT: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
struct Usage {
    resident_kib: u64,
    /// The rest is code, which the kernel takes back as it likes.
    heap_kib: u64,
    descriptors: usize,
    threads: usize,
    state_bytes: u64,
    log_bytes: u64,
}

impl Usage {
    /// Waits until riskd is idle: a hash takes 46 MiB while it runs.
    fn measure(sandbox: &Sandbox) -> Result<Self> {
        let process = PathBuf::from(format!("/proc/{}", sandbox.riskd()?.pid()?));
        let bytes = |folder| {
            let files = files(&sandbox.path(folder))?;
            anyhow::Ok(files.iter().flat_map(fs::metadata).map(|m| m.len()).sum())
        };
        eventually("riskd to be idle", || {
            sandbox.status()?;
            let is_idle = || {
                let threads = fs::read_dir(process.join("task")).unwrap().flatten();
                let mut states = threads.flat_map(|t| fs::read_to_string(t.path().join("stat")));
                states.all(|state| state.contains(") S "))
            };
            std::thread::sleep(std::time::Duration::from_millis(50));
            let was_idle = is_idle();
            let status = fs::read_to_string(process.join("status"))?;
            let field = |name| {
                let rest = status.split_once(name).unwrap().1;
                rest.split_whitespace().next().unwrap().parse::<u64>()
            };
            let usage = Self {
                resident_kib: field("VmRSS:")?,
                heap_kib: field("RssAnon:")?,
                descriptors: fs::read_dir(process.join("fd"))?.count(),
                threads: field("Threads:")? as usize,
                state_bytes: bytes(STATE)?,
                log_bytes: bytes("var/log/riskauth")?,
            };
            Ok((was_idle && is_idle()).then_some(usage))
        })
    }
}

/// The three stages of PAM, over SSH. One login in 50 also has a session, and one a typing mistake.
fn log_in_remotely(sandbox: &Sandbox, random: &mut fastrand::Rng) -> Result<()> {
    let ((user, uid), expected) = match random.usize(..20) {
        0 => (LOCAL_ACCOUNT, Code::Ignore),
        other => (slapd::OFFICERS[other % 2], Code::Success),
    };
    // Not a name, which libpam's auditing would look up.
    let host = format!("192.0.2.{}", random.u8(..));
    let mut pam = sandbox.pam("sshd", user)?.from_host(&host)?;
    let rarity = random.u32(..50);
    if rarity == 0 {
        assert_ne!(pam.authenticate(&["wrong"])?.code, Code::Success);
    }
    assert_eq!(pam.authenticate(&[&password_of(user)])?.code, expected);
    assert_eq!(pam.account()?.code, expected);
    assert_eq!(pam.open_session()?.code, expected);
    if rarity == 1 {
        let session = sandbox.logind.open(user, uid, true)?;
        sandbox.status()?;
        sandbox.logind.close(&session)?;
    }
    Ok(())
}

/// A login on the device, a walk, and a colleague's hold that the night ends.
fn work_a_shift(sandbox: &Sandbox, day: u32) -> Result<()> {
    let session = sandbox.log_in(OFFICER)?.session;
    assert_eq!(standing(sandbox, OFFICER)?, LOW);
    sandbox.pour(motion::walk(OWNER, day.into(), 62))?;
    let total = motion::samples(62) as u64;
    sandbox.await_user(OFFICER, |user| {
        user.watch.as_ref().unwrap().readings >= total
    })?;
    hold(sandbox, "officer2")?;
    sandbox.logind.close(&session)?;
    eventually("the logout", || Ok(sandbox.user(OFFICER).err()))?;
    jump_to(sandbox, day.into())?;
    assert_eq!(sandbox.user("officer2")?.reason, Some(Reason::WaitOver));
    assert_eq!(right_password(sandbox, "officer2")?, Code::Success);
    Ok(())
}

fn soak(days: u32, logins: u32) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut sandbox = Sandbox::new("audit.max_megabytes = 1\nlearning.after_password = '1m'")?;
    // So fast that playing never waits, which it could not on faked clocks.
    sandbox.edit_configuration(|text| text.replace("speed = 1000.0", "speed = 1e5"))?;
    sandbox.fake(Clocks::All)?;
    let mut usages = Vec::new();
    for day in 1..=days {
        let today = logins * (day - 1) / days..logins * day / days;
        std::thread::scope(|scope| {
            for client in 0..CLIENTS {
                let (sandbox, mut random) = (&sandbox, random.fork());
                let own = today.clone().skip(client).step_by(CLIENTS);
                scope.spawn(move || {
                    own.for_each(|_| log_in_remotely(sandbox, &mut random).unwrap())
                });
            }
        });
        work_a_shift(&sandbox, day)?;
        let usage = Usage::measure(&sandbox)?;
        println!("day {day}, {} logins: {usage:?}", logins * day / days);
        assert!(usage.log_bytes <= LOG_LIMIT);
        usages.push(usage);
    }
    let (early, late) = (usages[usages.len() / 3], usages[usages.len() - 1]);
    // Freed memory goes back at a later tick, and leaked memory never.
    eventually("the heap to be as it was", || {
        let heap_kib = Usage::measure(&sandbox)?.heap_kib;
        Ok((heap_kib <= early.heap_kib + 2048).then_some(()))
    })?;
    assert!(late.resident_kib <= early.resident_kib + 8192);
    // A pooled connection or a hashing thread comes and goes.
    assert!(late.descriptors <= early.descriptors + 2);
    assert!(late.threads <= early.threads + 2);
    assert!(late.state_bytes <= early.state_bytes + (64 << 10));
    sandbox.log_in(OFFICER)?;
    assert_eq!(motion_state(&sandbox)?, SignalState::Active);
    Ok(())
}

#[test]
fn three_days_and_300_logins_leave_riskd_as_it_was() -> Result<()> {
    soak(3, 300)
}

#[test]
#[ignore = "takes minutes"]
fn thirty_days_and_100_000_logins_leave_riskd_as_it_was() -> Result<()> {
    soak(30, 100_000)
}
