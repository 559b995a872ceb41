//! The PAM module: a thin client of riskd's socket.
//!
//! It is a guest in sshd, sudo and lockers: it blocks, starts no thread, bounds every wait and
//! lets no panic out.

#[expect(unsafe_code, reason = "the edge to libpam")]
mod ffi;
mod hooks;
mod transaction;

use pamsm::{Pam, PamError, PamFlags, PamServiceModule, pam_module};
use std::panic::{AssertUnwindSafe, catch_unwind};
use transaction::Transaction;

type PamResult<T> = Result<T, PamError>;

struct Riskauth;

impl PamServiceModule for Riskauth {
    fn authenticate(pam: Pam, _: PamFlags, arguments: Vec<String>) -> PamError {
        guarded(&pam, &arguments, hooks::authenticate)
    }

    fn acct_mgmt(pam: Pam, _: PamFlags, arguments: Vec<String>) -> PamError {
        guarded(&pam, &arguments, hooks::account)
    }

    fn open_session(pam: Pam, _: PamFlags, arguments: Vec<String>) -> PamError {
        guarded(&pam, &arguments, hooks::open_session)
    }

    fn chauthtok(pam: Pam, flags: PamFlags, arguments: Vec<String>) -> PamError {
        if flags.bits() & ffi::PRELIM_CHECK == 0 {
            guarded(&pam, &arguments, hooks::change_password)
        } else {
            guarded(&pam, &arguments, hooks::prepare_change)
        }
    }

    fn setcred(pam: Pam, _: PamFlags, arguments: Vec<String>) -> PamError {
        guarded(&pam, &arguments, hooks::set_credentials)
    }

    // riskd learns from logind that a session has ended.
    fn close_session(_: Pam, _: PamFlags, _: Vec<String>) -> PamError {
        PamError::SUCCESS
    }
}

fn guarded(pam: &Pam, arguments: &[String], hook: fn(&Transaction) -> PamResult<()>) -> PamError {
    let run = || hook(&Transaction::new(pam, arguments));
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(())) => PamError::SUCCESS,
        Ok(Err(code)) => code,
        Err(_) => PamError::SERVICE_ERR,
    }
}

pam_module!(Riskauth);
