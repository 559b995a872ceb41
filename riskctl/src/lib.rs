//! The riskauth administrator's command.
