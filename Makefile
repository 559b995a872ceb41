# docs/development.md describes the targets.

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
ARCH ?= $(shell dpkg --print-architecture)
SUITE ?= trixie
SECONDS := 600
# With BUILD=dev, the package holds what `make test` built.
BUILD ?= release
DEB_VERSION := $(VERSION)$(if $(filter dev,$(BUILD)),~dev)
DEB := dist/riskauth_$(DEB_VERSION)_$(ARCH).deb
VENV := target/venv
TOOLS := $(CURDIR)/target/tools
PEERS_VENV := target/peers
PEERS_PYTHON ?= $(PEERS_VENV)/bin/python
PEERS_INSTALLED := $(if $(filter $(PEERS_VENV)/%,$(PEERS_PYTHON)),$(PEERS_VENV)/installed)
PEERS := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 PYTHONPATH=tests $(PEERS_PYTHON)
MEASURE := --measure=target/release/examples/measure
# Each has a target bench-NAME, and needs neither the package nor a container.
LIBRARY_BENCHES := detectors access heart
SYSTEM_BENCHES := $(filter-out $(LIBRARY_BENCHES),$(ONLY))
SCRIPTS = $(shell git grep --untracked -lE '^.!.*[/ ](ba)?sh$$' -- ':!*.md')

.PHONY: demo test lint test-system test-desktop test-arm test-endurance fuzz bench deb lintian tools
.PHONY: dev deb-dev deb-release bench-system $(LIBRARY_BENCHES:%=bench-%) agreement forest references measure

demo: tools
	cargo build -p riskd -p riskctl -p pam_riskauth
	cargo run -p sandbox --bin demo -- $(if $(OWNER),--owner "$(OWNER)") $(if $(THIEF),--thief "$(THIEF)")

# With the tests, whose dependencies add features, so that nothing is compiled twice.
dev:
	cargo build --workspace --all-targets

test: dev tools
	LD_LIBRARY_PATH=$(TOOLS)/keyboard XKB_CONFIG_ROOT=$(TOOLS)/usr/share/X11/xkb \
		XLOCALEDIR=$(TOOLS)/usr/share/X11/locale RISKLOCK_FONTS=$(TOOLS)/usr/share/fonts/truetype/dejavu \
		cargo test --workspace -- --test-threads=4

lint: $(VENV)/installed
	cargo fmt --all --check
	cargo clippy --workspace --all-targets --locked -- -D warnings
	cargo check --workspace --locked
	$(VENV)/bin/shellcheck $(SCRIPTS)
	cd tests && ../$(VENV)/bin/ruff format --check && ../$(VENV)/bin/ruff check && ../$(VENV)/bin/mypy

test-system: dev deb $(VENV)/installed
	$(VENV)/bin/pytest tests/system --suite=$(SUITE) --deb=$(DEB) \
		--simulate=target/debug/simulate $(if $(ONLY),-k "$(ONLY)")

test-desktop: dev deb $(VENV)/installed
	$(VENV)/bin/pytest tests/desktop --numprocesses=0 --deb=$(DEB) \
		--simulate=target/debug/simulate --touches=target/debug/examples/touches \
		--screenshots=target/screenshots $(if $(ONLY),-k "$(ONLY)")

test-arm: dev deb $(VENV)/installed
	$(VENV)/bin/pytest tests/arm --numprocesses=0 --suite=$(SUITE) --deb=$(DEB) \
		--simulate=target/debug/simulate $(if $(ONLY),-k "$(ONLY)")
	$(if $(ONLY),,tests/arm/libraries $(ARCH))

test-endurance: tools
	cargo build --release -p riskd -p riskctl -p risklock -p warden
	cargo build --release -p pam_riskauth
	RISKAUTH_BUILT=$(CURDIR)/target/release cargo test --workspace --test end_to_end -- --ignored --nocapture

fuzz:
	fuzz/run $(SECONDS) $(ONLY)

# One at a time, and a missed target does not keep the others from running.
bench:
	$(MAKE) --jobs=1 --keep-going $(if $(ONLY),$(if $(SYSTEM_BENCHES),bench-system),bench-system) \
		$(addprefix bench-,$(filter $(or $(ONLY),%),$(LIBRARY_BENCHES)))

bench-system: deb $(VENV)/installed
	cargo build -p sandbox --bin simulate
	PYTHONPATH=tests $(VENV)/bin/python -m bench --suite=$(SUITE) \
		--deb=$(DEB) --simulate=target/debug/simulate \
		$(if $(SYSTEM_BENCHES),--only $(SYSTEM_BENCHES))

bench-detectors: measure $(PEERS_INSTALLED)
	$(PEERS) -m peers.speed $(MEASURE) $(if $(DETECTORS),--detectors $(DETECTORS)) \
		$(if $(SIZES),--sizes $(SIZES))

bench-access:
	cargo build --release -p policy --example decide -p riskctl --bin riskctl
	PYTHONPATH=tests python3 -m bench.access --decide=target/release/examples/decide \
		--riskctl=target/release/riskctl

bench-heart:
	cargo build --release -p signals --example verify
	target/release/examples/verify | awk '{ ms = 1000 * $$1 } END { \
		printf "Verifying 10 s of heartbeat: %.2f ms (at most 2)\n", ms; exit !(NR && ms <= 2) }'

agreement: measure $(PEERS_INSTALLED)
	$(PEERS) -m peers.agreement $(MEASURE) $(if $(DETECTORS),--detectors $(DETECTORS)) \
		"$(or $(DIR),$(error set DIR to a folder with a folder of recordings for each person))"

forest: $(PEERS_INSTALLED)
	cargo build -p riskctl
	$(PEERS) -m peers.forest --riskctl=target/debug/riskctl \
		"$(or $(DIR),$(error set DIR to a folder with a folder of entries for each person))"

references: $(PEERS_INSTALLED)
	$(PEERS) -m peers.references detectors/tests/references.json

measure:
	cargo build --release -p detectors --example measure

deb: deb-$(BUILD)

deb-release:
	packaging/build-deb $(VERSION) $(ARCH)

deb-dev: dev
	packaging/assemble-deb $(DEB_VERSION) $(ARCH) target/debug

lintian: deb
	packaging/lintian $(DEB)

tools:
	tests/sandbox/fetch-tools

$(VENV)/installed: tests/requirements.txt
$(PEERS_VENV)/installed: tests/peers/requirements.txt
$(VENV)/installed $(PEERS_VENV)/installed:
	python3 -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
