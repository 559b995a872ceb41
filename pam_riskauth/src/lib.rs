//! The PAM module: a thin client of riskd's socket.
