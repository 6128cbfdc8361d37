PYTHON ?= python3
BIN := .venv/bin

BENCHMARKS := drift drift_errors planning inshore seabed_and_land lost_hikers commands functions forcing files page odds \
	track_accuracy track_speed slam_accuracy slam slam_growth slam_graphs slam_localize
REFEREES := $(wildcard $(addprefix ../shared/,check.py score_drifters.py score_sarenv.py))

INCIDENTS := ../shared/check_incidents.py
FORECASTS := ../shared/score_forecasts.py

.PHONY: demo test lint referees checks incidents benchmarks

demo: .venv/installed
	$(BIN)/lastknown demo

test: .venv/installed
	$(BIN)/pytest --numprocesses 2

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	touch $@

referees: checks incidents

checks: .venv/installed
	for script in $(REFEREES); do PATH="$(CURDIR)/$(BIN):$$PATH" python $$script || exit; done

incidents: .venv/installed
	[ ! -f $(INCIDENTS) ] || $(BIN)/python $(INCIDENTS) same- shore- fly- \
		clue-beacon clue-weak clue-mistyped clue-boat clue-shipmate
	[ ! -f $(FORECASTS) ] || $(BIN)/python $(FORECASTS) horizons beacon shipmate stranding

# Every figure in the manual.
benchmarks: referees
	$(BIN)/lastknown demo scorpion --folder "$$(mktemp -d)/scorpion"
	$(BIN)/pytest -s tests/slam/test_public_data.py tests/forcing/test_public_forecasts.py
	for name in $(BENCHMARKS); do echo "== $$name"; $(BIN)/python benchmarks/$$name.py || exit; done
