# docs/development.md describes the targets.

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ARCH ?= $(shell dpkg --print-architecture)
SUITE ?= trixie
VENV := target/venv
TOOLS := $(CURDIR)/target/tools
SCRIPTS = $(shell git grep --untracked -lE '^.!.*[/ ](ba)?sh$$' -- ':!*.md')

.PHONY: demo test lint test-system test-desktop bench deb tools

demo: tools
	cargo build -p riskd -p riskctl -p pam_riskauth
	cargo run -p sandbox --bin demo -- $(if $(OWNER),--owner "$(OWNER)") $(if $(THIEF),--thief "$(THIEF)")

test: tools
	cargo build --workspace
	LD_LIBRARY_PATH=$(TOOLS)/keyboard XKB_CONFIG_ROOT=$(TOOLS)/usr/share/X11/xkb \
		XLOCALEDIR=$(TOOLS)/usr/share/X11/locale RISKLOCK_FONTS=$(TOOLS)/usr/share/fonts/truetype/dejavu \
		cargo test --workspace -- --test-threads=4

lint: $(VENV)/installed
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --locked
	$(VENV)/bin/shellcheck $(SCRIPTS)
	cd tests && ../$(VENV)/bin/ruff format --check && ../$(VENV)/bin/ruff check && ../$(VENV)/bin/mypy

test-system: deb $(VENV)/installed
	cargo build --workspace
	$(VENV)/bin/pytest tests/system --suite=$(SUITE) --deb=dist/riskauth_$(VERSION)_$(ARCH).deb \
		--simulate=target/debug/simulate $(if $(ONLY),-k "$(ONLY)")

test-desktop: deb $(VENV)/installed
	cargo build --workspace --bins --examples
	$(VENV)/bin/pytest tests/desktop --numprocesses=0 --deb=dist/riskauth_$(VERSION)_$(ARCH).deb \
		--simulate=target/debug/simulate --touches=target/debug/examples/touches \
		--screenshots=target/screenshots $(if $(ONLY),-k "$(ONLY)")

bench: deb $(VENV)/installed
	cargo build -p sandbox --bin simulate
	PYTHONPATH=tests $(VENV)/bin/python -m bench --suite=$(SUITE) \
		--deb=dist/riskauth_$(VERSION)_$(ARCH).deb --simulate=target/debug/simulate \
		$(if $(ONLY),--only $(ONLY))

deb:
	packaging/build-deb $(VERSION) $(ARCH)

tools:
	tests/sandbox/fetch-tools

$(VENV)/installed: tests/requirements.txt
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
