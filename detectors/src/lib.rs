//! Learning that knows nothing of logins.
