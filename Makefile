PREFIX ?= /usr/local
SWIFT_FLAGS ?=
BINARY := .build/release/attestcheck
PYTHON := .venv/bin/python
PYTEST := $(PYTHON) -m pytest -q -rs -p no:cacheprovider
DOWNSTREAM := test_another_package_can_depend_on_this_one
DENO := DENO_NO_UPDATE_CHECK=1 .venv/bin/deno
PRELOADS := Sources/AttestApple/Intercepting/Preloads
PYTHON_FOLDERS := Sources Tests docs/examples .ci
SHELL_SCRIPTS := $(addprefix .ci/,run compare-api install-packages lint-workflows static-libraries attestcheck-nightly) \
	$(addprefix .github/actions/attestcheck/,download run)
# A separate implementation of the protocol, for `make soak`. Optional.
PEER ?= $(ATTESTCHECK_PEER_SERVER)
FUZZ_SECONDS ?= 120
# For `make fuzz`. FAULT plants one of the reference server's faults.
FUZZ_CORPUS ?= fuzz-corpus
FUZZ_OUT ?= fuzz-out
FAULT ?=
STATIC_LIBRARIES := $(CURDIR)/.build/static-libraries

RELEASE_FLAGS := -c release -debug-info-format none
# Optimised, since the tests start hundreds of servers. The flags are those of `build`, whose work it shares.
SWIFT_TEST = swift test $(RELEASE_FLAGS) --disable-testable-imports $(SWIFT_FLAGS)

.PHONY: demo build test proofs interop api lint format soak bench causes fault-hunt fuzz fuzz-parsers generated install dist packages clean

demo: build
	@$(BINARY) demo

build: packages
	swift build $(RELEASE_FLAGS) $(SWIFT_FLAGS) --product attestcheck

test: packages
	$(SWIFT_TEST) --skip Proofs

# That each check can fail, that the model agrees, that the fuzzer finds what is planted, and that a package can use this one.
proofs: build .venv/ready
	$(SWIFT_TEST) --filter Proofs
	$(PYTEST) Tests/Interop -k $(DOWNSTREAM)

packages:
	@.ci/install-packages build

.venv/ready: Tests/Interop/requirements.txt
	@.ci/install-packages interop
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet --requirement $<
	@touch $@

# Debian has no Bun. Without it or micromamba, its tests say that they skip.
.venv/bun: | .venv/ready
	command -v bun >/dev/null || ! command -v micromamba >/dev/null || micromamba create -y -q -p $(CURDIR)/$@ -c conda-forge bun

# Against programs that this project did not write.
interop: dist .venv/ready .venv/bun
	@.ci/install-packages interop
	$(PYTEST) --numprocesses 4 --dist worksteal Tests/Interop -k 'not $(DOWNSTREAM)' $(PYTEST_FLAGS)

api: build
	.ci/compare-api

lint: .venv/ready
	swift format lint --strict --parallel --recursive Package.swift Sources Tests docs
	$(PYTHON) -m ruff check $(PYTHON_FOLDERS)
	$(PYTHON) -m ruff format --check $(PYTHON_FOLDERS)
	$(PYTHON) -m mypy Tests docs/examples .ci/package.py $(PRELOADS)/sitecustomize.py
	$(DENO) lint --quiet Sources Tests
	$(DENO) check --quiet $(PRELOADS)/preload.cjs
	.venv/bin/shellcheck $(SHELL_SCRIPTS)
	.ci/lint-workflows

format: .venv/ready
	swift format --in-place --parallel --recursive Package.swift Sources Tests docs
	$(PYTHON) -m ruff format $(PYTHON_FOLDERS)

# The files that are made from the declarations. `make test` fails when they are out of date.
generated: build
	$(BINARY) vectors --out Vectors
	$(BINARY) list --markdown > docs/catalogue.md
	ATTESTCHECK_WRITE_PLANS=1 $(SWIFT_TEST) --filter GoldenPlans

soak: build .venv/ready
	$(PYTHON) Tests/Benchmarks/soak.py $(BINARY) $(PEER)

bench: build .venv/ready
	$(PYTHON) -m pip install --quiet --requirement Tests/Benchmarks/requirements.txt
	swift build $(RELEASE_FLAGS) --product MintBenchmark
	$(PYTHON) Tests/Benchmarks/bench.py $(BINARY) $(PEER)

causes: build
	$(BINARY) selftest --causes --jobs 4

fault-hunt: build .venv/ready
	$(PYTHON) Tests/Benchmarks/fault_hunt.py $(BINARY)

# The nightly job. The second shard's server takes the other choice on each point that the protocol leaves open.
fuzz: build
	[ -d "$(FUZZ_CORPUS)" ] || cp -R Corpus/seeds "$(FUZZ_CORPUS)"
	ATTESTCHECK=$(BINARY) .ci/attestcheck-nightly --time $(FUZZ_SECONDS) --corpus "$(FUZZ_CORPUS)" --out "$(FUZZ_OUT)" \
		--start '$(BINARY) serve $(FAULT:%=--fault %) $$([ $$ATTESTCHECK_SHARD = 2 ] && echo --lenient)' \
		--strict $(FUZZ_FLAGS)

# libFuzzer with AddressSanitizer. `--sanitize` given twice would silently instrument only one of the two.
fuzz-parsers: packages
	swift run ParserFuzzer .build-fuzz/corpus
	swift build -c release --scratch-path .build-fuzz --product ParserFuzzer \
		--sanitize=fuzzer -Xswiftc -sanitize=fuzzer,address -Xswiftc -DFUZZING
	for parser in $$(ls .build-fuzz/corpus); do \
		PARSER=$$parser SWIFT_BACKTRACE=enable=no .build-fuzz/release/ParserFuzzer .build-fuzz/corpus/$$parser \
			-max_total_time=$(FUZZ_SECONDS) -timeout=10 -verbosity=0 -print_final_stats=1 -artifact_prefix=.build-fuzz/$$parser- || exit 1; \
	done

install: build
	mkdir -p "$(DESTDIR)$(PREFIX)/bin"
	install -m 755 $(BINARY) .ci/attestcheck-nightly "$(DESTDIR)$(PREFIX)/bin"

# The binary is linked anew, with the static form of each library that has one. Then the usual one is linked again.
dist: packages
	@.ci/install-packages dist
	.ci/static-libraries "$(STATIC_LIBRARIES)"
	PKG_CONFIG_PATH="$(STATIC_LIBRARIES):$$PKG_CONFIG_PATH" swift build $(RELEASE_FLAGS) $(SWIFT_FLAGS) --product attestcheck
	python3 .ci/package.py $(BINARY)
	$(MAKE) build

clean:
	rm -rf .build .build-fuzz .venv dist
