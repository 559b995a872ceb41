//! libxkbcommon, loaded at run time. This is the crate's only unsafe code.

use super::Names;
use anyhow::{Context, Result, ensure};
use std::ffi::CString;
use std::ptr;
use xkbcommon_dl::xkb_compose_compile_flags::XKB_COMPOSE_COMPILE_NO_FLAGS;
use xkbcommon_dl::xkb_compose_state_flags::XKB_COMPOSE_STATE_NO_FLAGS;
use xkbcommon_dl::xkb_context_flags::XKB_CONTEXT_NO_ENVIRONMENT_NAMES;
use xkbcommon_dl::xkb_key_direction::{XKB_KEY_DOWN, XKB_KEY_UP};
use xkbcommon_dl::xkb_keymap_compile_flags::XKB_KEYMAP_COMPILE_NO_FLAGS;
use xkbcommon_dl::{self as ffi, xkb_compose_feed_result, xkb_compose_status};
use zeroize::Zeroizing;

pub type Keysym = u32;

/// A keymap, with the state of its modifiers and of a dead key. Codes are the kernel's.
///
/// Every pointer is an owned reference that lives as long as this does.
pub struct Xkb {
    library: &'static ffi::XkbCommon,
    composer: &'static ffi::XkbCommonCompose,
    keymap: *mut ffi::xkb_keymap,
    state: *mut ffi::xkb_state,
    /// Null on a system without Compose files.
    compose: *mut ffi::xkb_compose_state,
}

fn xkb_code(code: u16) -> u32 {
    u32::from(code) + 8
}

impl Xkb {
    pub fn new(names: &Names) -> Result<Self> {
        let library = ffi::xkbcommon_option().context("libxkbcommon is not installed")?;
        let composer = ffi::xkbcommon_compose_option().context("libxkbcommon is too old")?;
        let model = CString::new(&*names.model)?;
        let layout = CString::new(&*names.layout)?;
        let variant = CString::new(&*names.variant)?;
        let options = CString::new(&*names.options)?;
        let rules = ffi::xkb_rule_names {
            rules: ptr::null(),
            model: model.as_ptr(),
            layout: layout.as_ptr(),
            variant: variant.as_ptr(),
            options: options.as_ptr(),
        };
        let (keymap, state, compose) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
        let mut xkb = Self {
            library,
            composer,
            keymap,
            state,
            compose,
        };
        // SAFETY: the strings outlive the calls, and each pointer is checked before it is used.
        // The keymap and the compose state keep their own references to what is released here.
        unsafe {
            let context = (library.xkb_context_new)(XKB_CONTEXT_NO_ENVIRONMENT_NAMES);
            ensure!(!context.is_null(), "xkb-data is not installed");
            xkb.keymap =
                (library.xkb_keymap_new_from_names)(context, &rules, XKB_KEYMAP_COMPILE_NO_FLAGS);
            if !xkb.keymap.is_null() {
                xkb.state = (library.xkb_state_new)(xkb.keymap);
            }
            // Nearly every locale's table is this one.
            let locale = c"en_US.UTF-8".as_ptr();
            let table = (composer.xkb_compose_table_new_from_locale)(
                context,
                locale,
                XKB_COMPOSE_COMPILE_NO_FLAGS,
            );
            if !table.is_null() {
                xkb.compose = (composer.xkb_compose_state_new)(table, XKB_COMPOSE_STATE_NO_FLAGS);
                (composer.xkb_compose_table_unref)(table);
            }
            (library.xkb_context_unref)(context);
        }
        ensure!(
            !xkb.state.is_null(),
            "no keyboard layout \"{}\"",
            names.layout
        );
        Ok(xkb)
    }

    pub fn groups(&self) -> u32 {
        // SAFETY: the keymap is live.
        unsafe { (self.library.xkb_keymap_num_layouts)(self.keymap) }
    }

    /// A key's symbol at each level: plain, shifted, and so on.
    pub fn levels(&self, code: u16, group: u32) -> Vec<Keysym> {
        let (library, key) = (self.library, xkb_code(code));
        // SAFETY: the keymap is live, and an unknown key or group has no levels.
        let levels = unsafe { (library.xkb_keymap_num_levels_for_key)(self.keymap, key, group) };
        let symbol = |level| {
            let mut symbols = ptr::null();
            // SAFETY: the call points `symbols` at as many as it counts, inside the live keymap.
            unsafe {
                let count = (library.xkb_keymap_key_get_syms_by_level)(
                    self.keymap,
                    key,
                    group,
                    level,
                    &mut symbols,
                );
                (count > 0).then(|| *symbols)
            }
        };
        (0..levels).filter_map(symbol).collect()
    }

    /// What a key gives under the present modifiers.
    pub fn symbol(&self, code: u16) -> Keysym {
        // SAFETY: the state is live, and any code is allowed.
        unsafe { (self.library.xkb_state_key_get_one_sym)(self.state, xkb_code(code)) }
    }

    pub fn set_key(&mut self, code: u16, down: bool) {
        let direction = if down { XKB_KEY_DOWN } else { XKB_KEY_UP };
        // SAFETY: the state is live, and any code is allowed.
        unsafe { (self.library.xkb_state_update_key)(self.state, xkb_code(code), direction) };
    }

    pub fn caps_lock(&self) -> bool {
        self.is_active(ffi::XKB_MOD_NAME_CAPS)
    }

    pub fn control(&self) -> bool {
        self.is_active(ffi::XKB_MOD_NAME_CTRL)
    }

    fn is_active(&self, modifier: &'static [u8]) -> bool {
        let (name, kind) = (
            modifier.as_ptr().cast(),
            ffi::xkb_state_component::XKB_STATE_MODS_EFFECTIVE,
        );
        // SAFETY: the state is live, and the library's names end in a zero.
        unsafe { (self.library.xkb_state_mod_name_is_active)(self.state, name, kind) > 0 }
    }

    /// The character that a symbol stands for, if it can be part of a password.
    pub fn character(&self, symbol: Keysym) -> Option<char> {
        // SAFETY: any number is allowed.
        let point = unsafe { (self.library.xkb_keysym_to_utf32)(symbol) };
        char::from_u32(point).filter(|character| !character.is_control())
    }

    /// What a symbol types, given the dead keys before it. That may be nothing yet.
    pub fn type_symbol(&mut self, symbol: Keysym) -> Zeroizing<String> {
        use xkb_compose_status::{XKB_COMPOSE_COMPOSED, XKB_COMPOSE_NOTHING};
        let mut bytes = Zeroizing::new([0_u8; 64]);
        let accepted = !self.compose.is_null()
            // SAFETY: the compose state is live, as it is not null.
            && unsafe { (self.composer.xkb_compose_state_feed)(self.compose, symbol) }
                == xkb_compose_feed_result::XKB_COMPOSE_FEED_ACCEPTED;
        let text = match self.compose_status() {
            XKB_COMPOSE_COMPOSED if accepted => {
                let (buffer, size) = (bytes.as_mut_ptr().cast(), bytes.len());
                // SAFETY: the compose state is live, and the call writes at most `size` bytes.
                unsafe { (self.composer.xkb_compose_state_get_utf8)(self.compose, buffer, size) };
                str::from_utf8(&*bytes)
                    .unwrap_or_default()
                    .trim_end_matches('\0')
            }
            XKB_COMPOSE_NOTHING => self
                .character(symbol)
                .map_or("", |c| c.encode_utf8(&mut *bytes)),
            _ => "",
        };
        Zeroizing::new(text.into())
    }

    /// Whether a dead key waits for its letter.
    pub fn is_composing(&self) -> bool {
        self.compose_status() == xkb_compose_status::XKB_COMPOSE_COMPOSING
    }

    pub fn stop_composing(&mut self) {
        if !self.compose.is_null() {
            // SAFETY: the compose state is live, as it is not null.
            unsafe { (self.composer.xkb_compose_state_reset)(self.compose) }
        }
    }

    fn compose_status(&self) -> xkb_compose_status {
        if self.compose.is_null() {
            return xkb_compose_status::XKB_COMPOSE_NOTHING;
        }
        // SAFETY: the compose state is live, as it is not null.
        unsafe { (self.composer.xkb_compose_state_get_status)(self.compose) }
    }
}

impl Drop for Xkb {
    fn drop(&mut self) {
        // SAFETY: each reference is ours and is released once. These calls allow null.
        unsafe {
            (self.composer.xkb_compose_state_unref)(self.compose);
            (self.library.xkb_state_unref)(self.state);
            (self.library.xkb_keymap_unref)(self.keymap);
        }
    }
}
