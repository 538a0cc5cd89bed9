PYTHON ?= python3
VENV ?= .venv
OUT ?= out
CAMVID ?= data/camvid
CAMVID_URL ?= https://github.com/alexgkendall/SegNet-Tutorial.git
NETWORK ?=
XIPH ?=
WEIZMANN ?=
VIDEOS ?=
PARTS ?= camvid network ablation clips optimiser speed start length

BIN := $(VENV)/bin
VIDSEG := $(BIN)/vidseg
BENCH = $(BIN)/python -m scripts.bench --work "$(OUT)/bench" --camvid "$(CAMVID)" \
	--network "$(NETWORK)" --xiph "$(XIPH)" --weizmann "$(WEIZMANN)" --videos "$(VIDEOS)"

.PHONY: demo test lint format camvid camvid-data model docs bench bench-crf

demo: $(VENV)/.installed
	$(VIDSEG) demo "$(OUT)/demo"

test: lint
	$(BIN)/pytest

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

camvid: $(VENV)/.installed camvid-data
	$(VIDSEG) train-pbt "$(CAMVID)/train" "$(CAMVID)/trainannot" --classes camvid11 -o "$(OUT)/street.npz"
	$(VIDSEG) segment-vgs "$(CAMVID)/test" --model "$(OUT)/street.npz" -o "$(OUT)/labels"
	$(VIDSEG) evaluate "$(OUT)/labels" "$(CAMVID)/testannot" -o "$(OUT)/report"

camvid-data: $(VENV)/.installed
	@test -d "$(CAMVID)" || $(BIN)/python scripts/fetch_camvid.py "$(CAMVID_URL)" "$(CAMVID)"

model: $(VENV)/.installed camvid-data
	$(VIDSEG) train-pbt "$(CAMVID)/train" "$(CAMVID)/trainannot" --classes camvid11 -o vidseg_cli/media/shipped/camvid11.npz

docs: $(VENV)/.installed
	$(BIN)/python -m scripts.write_reference

bench: $(VENV)/.installed-bench camvid-data
	$(BENCH) $(PARTS)

bench-crf: $(VENV)/.installed-bench
	$(BENCH) tubes weizmann tube-speed

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
