"""Benchmarks: riskauth beside nslcd and sssd, in one container. See docs/performance.md."""
