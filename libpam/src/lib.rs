//! The application's side of libpam.

#![expect(unsafe_code, reason = "the edge to libpam")]

use nix::libc::{calloc, strndup};
use protocol::Secret;
use std::cell::{RefCell, RefMut};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::{io, ptr, slice};

/// A stage passed.
pub const SUCCESS: c_int = 0;
/// The account stage wants the password changed.
pub const NEW_AUTHTOK_REQD: c_int = 12;

const CONV_ERR: c_int = 19;
const CHANGE_EXPIRED_AUTHTOK: c_int = 0x20;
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
    person: *const c_void,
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
pub trait Person {
    /// Answers a prompt. `None` fails the conversation.
    fn ask(&mut self, prompt: String, secret: bool) -> Option<Secret>;
    /// Takes a message.
    fn tell(&mut self, message: String);
}

/// A stack of modules to run.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "these follow libpam's names")]
pub enum Stage {
    Authenticate,
    SetCredentials,
    Account,
    OpenSession,
    ChangePassword,
    ChangeExpiredPassword,
}

/// The items that are strings.
#[derive(Clone, Copy)]
#[expect(missing_docs, reason = "these follow libpam's names")]
pub enum Item {
    Terminal = 3,
    RemoteHost = 4,
    RequestingUser = 8,
}

/// A PAM transaction with one person.
pub struct Handle<P> {
    raw: *mut c_void,
    /// On the heap, because libpam keeps its address.
    person: Rc<RefCell<P>>,
}

impl<P: Person> Handle<P> {
    /// Reads the service's stacks from `folder`, or else from the system's.
    pub fn start(folder: Option<&CStr>, service: &str, user: &str, person: P) -> io::Result<Self> {
        let (service, user) = (CString::new(service)?, CString::new(user)?);
        let person = Rc::new(RefCell::new(person));
        let conversation = Conversation {
            converse: converse::<P>,
            person: Rc::as_ptr(&person).cast(),
        };
        let (folder, mut raw) = (folder.map_or(ptr::null(), CStr::as_ptr), ptr::null_mut());
        // SAFETY: libpam copies the strings and the conversation; the person outlives the handle.
        let code = unsafe {
            pam_start_confdir(
                service.as_ptr(),
                user.as_ptr(),
                &conversation,
                folder,
                &mut raw,
            )
        };
        checked("pam_start", code).map(|()| Self { raw, person })
    }

    /// Sets an item.
    pub fn set(&mut self, item: Item, value: &str) -> io::Result<()> {
        let value = CString::new(value)?;
        // SAFETY: the handle is live, and libpam copies the string that these items take.
        checked("pam_set_item", unsafe {
            pam_set_item(self.raw, item as c_int, value.as_ptr().cast())
        })
    }

    /// Runs a stack, and gives libpam's code.
    pub fn run(&mut self, stage: Stage) -> c_int {
        // SAFETY: the handle is live.
        unsafe {
            match stage {
                Stage::Authenticate => pam_authenticate(self.raw, 0),
                Stage::SetCredentials => pam_setcred(self.raw, 0),
                Stage::Account => pam_acct_mgmt(self.raw, 0),
                Stage::OpenSession => pam_open_session(self.raw, 0),
                Stage::ChangePassword => pam_chauthtok(self.raw, 0),
                Stage::ChangeExpiredPassword => pam_chauthtok(self.raw, CHANGE_EXPIRED_AUTHTOK),
            }
        }
    }

    /// The person, between stages.
    pub fn person(&mut self) -> RefMut<'_, P> {
        self.person.borrow_mut()
    }
}

impl<P> Drop for Handle<P> {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { pam_end(self.raw, SUCCESS) };
    }
}

fn checked(call: &str, code: c_int) -> io::Result<()> {
    (code == SUCCESS)
        .then_some(())
        .ok_or_else(|| io::Error::other(format!("{call} gave {code}")))
}

unsafe extern "C" fn converse<P: Person>(
    count: c_int,
    messages: *const &Message,
    responses: *mut *mut Response,
    person: *const c_void,
) -> c_int {
    // SAFETY: this is the pointer that `start` gave libpam, and its `Handle` is still alive.
    let person = unsafe { &*person.cast::<RefCell<P>>() };
    // SAFETY: Linux-PAM passes an array of `count` pointers to messages, at least one.
    let messages = unsafe { slice::from_raw_parts(messages, count as usize) };
    let answer = |message: &&Message| {
        // SAFETY: a message's text is a C string.
        let text = unsafe { CStr::from_ptr(message.text) }
            .to_string_lossy()
            .into();
        if let PROMPT_ECHO_OFF | PROMPT_ECHO_ON = message.style {
            return person
                .borrow_mut()
                .ask(text, message.style == PROMPT_ECHO_OFF)
                .map(Some);
        }
        person.borrow_mut().tell(text);
        Some(None)
    };
    let answers = AssertUnwindSafe(|| messages.iter().map(answer).collect::<Option<Vec<_>>>());
    let Ok(Some(answers)) = catch_unwind(answers) else {
        return CONV_ERR;
    };
    // SAFETY: the array has a zeroed slot for each answer, and strndup reads no more than an
    // answer's length. The caller frees the array and the strings, so all come from C's
    // allocator; `responses` is where it expects them.
    unsafe {
        let array = calloc(answers.len(), size_of::<Response>()).cast::<Response>();
        if array.is_null() {
            return CONV_ERR;
        }
        for (slot, answer) in answers.iter().enumerate() {
            if let Some(bytes) = answer.as_ref().map(Secret::expose) {
                (*array.add(slot)).text = strndup(bytes.as_ptr().cast(), bytes.len());
            }
        }
        *responses = array;
    }
    SUCCESS
}
