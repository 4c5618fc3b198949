# `make` builds masked AES and runs it; `make test` runs the tests. Both set up .venv as needed.
PYTHON ?= python3
SHARES ?= 4
VENV := .venv
BIN := $(VENV)/bin

ANTLR_VERSION := 4.13.2
ANTLR_JAR := build/antlr/antlr4-$(ANTLR_VERSION)-complete.jar
PARSER := compiler/maskc/frontend/generated

# FIPS 197, appendix C.1.
KEY := 000102030405060708090a0b0c0d0e0f
PLAINTEXT := 00112233445566778899aabbccddeeff

.PHONY: demo test test-more test-all verdicts generated lint bench parser check-parser build/parser clean

demo: $(VENV)/.installed
	$(BIN)/maskc compile aes128 --shares $(SHARES) -o build/aes128
	$(BIN)/maskc run aes128 --shares $(SHARES) key=$(KEY) plaintext=$(PLAINTEXT)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto

test-more: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto -m 'thorough and not slow'

test-all: $(VENV)/.installed-dev
	$(BIN)/pytest -q -n auto --dist worksteal -m ''

verdicts: $(VENV)/.installed
	$(BIN)/python tools/verdicts.py

generated: $(VENV)/.installed
	$(BIN)/python tools/catalogue.py
	$(BIN)/maskc build

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/mypy --strict examples/firmware/host/*.py examples/firmware/kernel_facts.py

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks

# These two need Java and Maven. Users do not, since the parser is committed.
parser: build/parser
	cp build/parser/CircuitLexer.py build/parser/CircuitParser.py $(PARSER)

check-parser: build/parser
	diff -u $(PARSER)/CircuitLexer.py build/parser/CircuitLexer.py
	diff -u $(PARSER)/CircuitParser.py build/parser/CircuitParser.py

clean:
	rm -rf build dist $(VENV)

build/parser: $(ANTLR_JAR)
	cd grammar && java -jar ../$(ANTLR_JAR) -Dlanguage=Python3 -no-listener -Werror \
		-o ../build/parser Circuit.g4

$(ANTLR_JAR):
	mvn -q -B dependency:copy -DoutputDirectory=$(@D) \
		-Dartifact=org.antlr:antlr4:$(ANTLR_VERSION):jar:complete

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo 'maskc needs Python 3.11 or later: try `make PYTHON=python3.11`'; exit 1; }
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -e '.[zig]'
	$(BIN)/python -m compileall -q compiler
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install -q --disable-pip-version-check -e '.[dev]'
	touch $@
