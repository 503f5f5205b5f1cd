"""Each machine is loaded once."""

import textwrap

import pytest

from tests.conftest import HEADER
from tests.driver.conforming.specs import DICE, POST


def _spec(tmp_path_factory, text):
    file = tmp_path_factory.mktemp("spec") / "sample.py"
    file.write_text(HEADER + textwrap.dedent(text), encoding="utf-8")
    return file


@pytest.fixture(scope="package")
def post(tmp_path_factory):
    return _spec(tmp_path_factory, POST)


@pytest.fixture(scope="package")
def dice(tmp_path_factory):
    return _spec(tmp_path_factory, DICE)
