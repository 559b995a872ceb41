//! A throwaway riskauth installation for the demo and the end-to-end tests.
