import json
import runpy
from pathlib import Path


def test_the_searches_visit_exactly_the_recorded_nodes():
    benchmark = runpy.run_path(str(Path(__file__).parent.parent / "benchmarks/signature.py"))
    assert benchmark["signature"]() == json.loads(benchmark["RECORD"].read_text())
