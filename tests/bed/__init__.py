"""A test bed: throwaway Debian containers with real logind, D-Bus, slapd and sshd."""
