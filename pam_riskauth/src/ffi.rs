//! The calls into libpam that pamsm lacks, or makes without checking for null and wiping.

use crate::PamResult;
use pamsm::{Pam, PamError};
use protocol::Secret;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::ptr;
use std::time::Duration;
use zeroize::Zeroize;

/// The flag on the first of the two `chauthtok` passes.
pub const PRELIM_CHECK: c_int = 0x4000;

const PROMPT_ECHO_OFF: c_int = 1;
const PROMPT_ECHO_ON: c_int = 2;

/// A text item of the transaction.
#[derive(Clone, Copy)]
pub enum Item {
    User = 2,
    Password = 6,
    OldPassword = 7,
}

/// How the application should show a message.
#[derive(Clone, Copy)]
pub enum Style {
    Error = 3,
    Info = 4,
}

unsafe extern "C" {
    fn pam_prompt(
        pam: *const c_void,
        style: c_int,
        reply: *mut *mut c_char,
        format: *const c_char,
        ...
    ) -> c_int;
    fn pam_set_item(pam: *const c_void, item: c_int, value: *const c_void) -> c_int;
    fn pam_fail_delay(pam: *const c_void, microseconds: c_uint) -> c_int;
    fn free(memory: *mut c_void);
}

fn handle(pam: &Pam) -> *const c_void {
    // SAFETY: `Pam` is `repr(transparent)` over libpam's handle, which is a pointer.
    unsafe { *ptr::from_ref(pam).cast() }
}

/// Shows a message. An application that cannot is no reason to fail.
pub fn show(pam: &Pam, style: Style, message: &str) {
    if let Ok(message) = CString::new(message) {
        let (style, format) = (style as c_int, c"%s".as_ptr());
        // SAFETY: the handle is live, "%s" takes the one string, and libpam frees any reply
        // when given no place for it.
        unsafe {
            pam_prompt(
                handle(pam),
                style,
                ptr::null_mut(),
                format,
                message.as_ptr(),
            )
        };
    }
}

/// Asks for a password without storing it in the transaction.
pub fn ask_secret(pam: &Pam, prompt: &CStr) -> PamResult<Secret> {
    ask(pam, PROMPT_ECHO_OFF, prompt)
}

/// Asks for something that may be seen.
pub fn ask_text(pam: &Pam, prompt: &CStr) -> PamResult<String> {
    Ok(String::from_utf8_lossy(ask(pam, PROMPT_ECHO_ON, prompt)?.expose()).into())
}

fn ask(pam: &Pam, style: c_int, prompt: &CStr) -> PamResult<Secret> {
    let (mut reply, format) = (ptr::null_mut(), c"%s".as_ptr());
    // SAFETY: the handle is live, "%s" takes the one string, and `reply` is writable.
    let code = unsafe { pam_prompt(handle(pam), style, &mut reply, format, prompt.as_ptr()) };
    if reply.is_null() {
        return Err(PamError::CONV_ERR);
    }
    // SAFETY: a reply that is not null is a C string from malloc, and now ours alone.
    let secret = unsafe {
        let length = CStr::from_ptr(reply).count_bytes();
        let bytes = std::slice::from_raw_parts_mut(reply.cast::<u8>(), length);
        let secret = Secret::from(&*bytes);
        bytes.zeroize();
        free(reply.cast());
        secret
    };
    (code == 0).then_some(secret).ok_or(PamError::CONV_ERR)
}

/// Sets a text item.
pub fn set(pam: &Pam, item: Item, value: &[u8]) -> PamResult<()> {
    let value = Secret::from([value, &[0]].concat());
    // SAFETY: the handle is live, and libpam copies the string, which ends in NUL.
    let code = unsafe { pam_set_item(handle(pam), item as c_int, value.expose().as_ptr().cast()) };
    (code == 0).then_some(()).ok_or(PamError::BUF_ERR)
}

/// Asks libpam to pause if this authentication fails.
pub fn delay_failure(pam: &Pam, delay: Duration) {
    // SAFETY: the handle is live.
    unsafe { pam_fail_delay(handle(pam), delay.as_micros() as c_uint) };
}
