//! The application's side of libpam. All of the sandbox's unsafe code is here.

use anyhow::{Result, ensure};
use nix::libc::{calloc, strdup};
use std::cell::RefCell;
use std::collections::VecDeque;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::rc::Rc;
use std::{ptr, slice};

const SUCCESS: c_int = 0;
const CONV_ERR: c_int = 19;
const PROMPT_ECHO_OFF: c_int = 1;
const PROMPT_ECHO_ON: c_int = 2;

#[repr(C)]
struct Message {
    style: c_int,
    text: *const c_char,
}

#[repr(C)]
struct Response {
    text: *mut c_char,
    code: c_int,
}

#[repr(C)]
struct Conversation {
    converse:
        unsafe extern "C" fn(c_int, *const &Message, *mut *mut Response, *const c_void) -> c_int,
    script: *const c_void,
}

// By its full name, because `libpam.so` comes only with the development package.
#[link(name = "libpam.so.0", kind = "dylib", modifiers = "+verbatim")]
unsafe extern "C" {
    fn pam_start_confdir(
        service: *const c_char,
        user: *const c_char,
        conversation: *const Conversation,
        folder: *const c_char,
        handle: *mut *mut c_void,
    ) -> c_int;
    fn pam_end(handle: *mut c_void, status: c_int) -> c_int;
    fn pam_set_item(handle: *mut c_void, item: c_int, value: *const c_void) -> c_int;
    fn pam_authenticate(handle: *mut c_void, flags: c_int) -> c_int;
    fn pam_setcred(handle: *mut c_void, flags: c_int) -> c_int;
    fn pam_acct_mgmt(handle: *mut c_void, flags: c_int) -> c_int;
    fn pam_open_session(handle: *mut c_void, flags: c_int) -> c_int;
    fn pam_chauthtok(handle: *mut c_void, flags: c_int) -> c_int;
}

/// The person's side of the conversation.
#[derive(Default)]
pub struct Script {
    pub answers: VecDeque<CString>,
    pub prompts: Vec<String>,
    pub messages: Vec<String>,
}

#[derive(Clone, Copy)]
pub enum Stage {
    Authenticate,
    SetCredentials,
    Account,
    OpenSession,
    ChangePassword,
}

/// The items that are strings.
#[derive(Clone, Copy)]
pub enum Item {
    RemoteHost = 4,
    RequestingUser = 8,
}

pub struct Handle {
    raw: *mut c_void,
    /// On the heap, because libpam keeps its address.
    script: Rc<RefCell<Script>>,
}

impl Handle {
    pub fn start(folder: &CStr, service: &CStr, user: &CStr) -> Result<Self> {
        let script = Rc::new(RefCell::new(Script::default()));
        let conversation = Conversation {
            converse,
            script: Rc::as_ptr(&script).cast(),
        };
        let mut raw = ptr::null_mut();
        // SAFETY: libpam copies the strings and the conversation; the script outlives the handle.
        let code = unsafe {
            pam_start_confdir(
                service.as_ptr(),
                user.as_ptr(),
                &conversation,
                folder.as_ptr(),
                &mut raw,
            )
        };
        ensure!(code == SUCCESS, "pam_start_confdir gave {code}");
        Ok(Self { raw, script })
    }

    pub fn set(&mut self, item: Item, value: &CStr) -> Result<()> {
        // SAFETY: the handle is live, and libpam copies the string that these items take.
        let code = unsafe { pam_set_item(self.raw, item as c_int, value.as_ptr().cast()) };
        ensure!(code == SUCCESS, "pam_set_item gave {code}");
        Ok(())
    }

    /// Runs a stack, and gives its code and the script as it was played.
    pub fn run(&mut self, stage: Stage, script: Script) -> (c_int, Script) {
        let call = match stage {
            Stage::Authenticate => pam_authenticate,
            Stage::SetCredentials => pam_setcred,
            Stage::Account => pam_acct_mgmt,
            Stage::OpenSession => pam_open_session,
            Stage::ChangePassword => pam_chauthtok,
        };
        self.script.replace(script);
        // SAFETY: the handle is live.
        let code = unsafe { call(self.raw, 0) };
        (code, self.script.take())
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { pam_end(self.raw, SUCCESS) };
    }
}

/// Records what is said and answers prompts in order. A prompt too many fails the conversation.
unsafe extern "C" fn converse(
    count: c_int,
    messages: *const &Message,
    responses: *mut *mut Response,
    script: *const c_void,
) -> c_int {
    // SAFETY: this is the pointer that `start` gave libpam, and its `Handle` is still alive.
    let mut script = unsafe { &*script.cast::<RefCell<Script>>() }.borrow_mut();
    // SAFETY: Linux-PAM passes an array of `count` pointers to messages, at least one.
    let messages = unsafe { slice::from_raw_parts(messages, count as usize) };
    let mut answers = Vec::new();
    for message in messages {
        // SAFETY: a message's text is a C string.
        let text = unsafe { CStr::from_ptr(message.text) }
            .to_string_lossy()
            .into();
        if let PROMPT_ECHO_OFF | PROMPT_ECHO_ON = message.style {
            script.prompts.push(text);
            let Some(answer) = script.answers.pop_front() else {
                return CONV_ERR;
            };
            answers.push(Some(answer));
        } else {
            script.messages.push(text);
            answers.push(None);
        }
    }
    // SAFETY: the array has a zeroed slot for each answer. The caller frees it and the strings,
    // so all come from C's allocator; `responses` is where it expects them.
    unsafe {
        let array = calloc(answers.len(), size_of::<Response>()).cast::<Response>();
        if array.is_null() {
            return CONV_ERR;
        }
        for (slot, answer) in answers.iter().enumerate() {
            if let Some(answer) = answer {
                (*array.add(slot)).text = strdup(answer.as_ptr());
            }
        }
        *responses = array;
    }
    SUCCESS
}
