"""The notebook in the docs, in a real kernel."""

import nbformat
from nbclient import NotebookClient

from tests.conftest import ROOT


def test_the_tour_runs_and_draws_its_results(tmp_path):
    notebook = nbformat.read(ROOT / "docs/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=200, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    wrong, right, missed, loop, jugs, fault = (each.data for each in outputs)
    assert "✗ refuted" in wrong["text/html"] and "In[2]:3" in wrong["text/plain"]
    assert "✓ proved" in right["text/html"] and "✓ proved" in loop["text/html"]
    assert missed["text/plain"] == "('tested', {'price': '7407407'})"
    assert "after 6 steps" in jugs["text/plain"] and "[~~~] [~~~~ ]" in jugs["text/html"]
    assert "data:image/svg+xml" in fault["text/html"]
