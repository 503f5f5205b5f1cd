"""A report as JUnit XML: a test case for each result, and a suite for each file."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ruleproof.driver.judging import Standing
from ruleproof.driver.session import Report
from ruleproof.escaping import printable
from ruleproof.report.as_text import KNOWN, details, title

_TAGS = {Standing.FAILED: "failure", Standing.SHORT: "error"}


def _with_counts(element: Element) -> None:
    cases = list(element.iter("testcase"))
    element.set("tests", str(len(cases)))
    for name, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        element.set(name, str(sum(case.find(tag) is not None for case in cases)))
    element.set("time", f"{sum(float(case.get('time', 0)) for case in cases):.3f}")


def as_junit(report: Report) -> str:
    root, suites = Element("testsuites", name="ruleproof"), dict[str, Element]()
    for result, judged in [
        *((each.result, each) for each in report.results),
        *((each, None) for each in report.left_out),
    ]:
        file = printable(result.file)
        if file not in suites:
            suites[file] = SubElement(root, "testsuite", name=file)
        case = SubElement(suites[file], "testcase", name=title(result), file=file, line=str(result.line))
        case.set("classname", file.removesuffix(".py").replace("\\", "/").strip("/").replace("/", "."))
        case.set("time", f"{result.seconds:.3f}")
        if judged is None:
            SubElement(case, "skipped", message="slow; --full checks it")
            continue
        lines = [result.verdict.value, *details(judged)]
        if judged.known:
            SubElement(case, "skipped", message=f"{result.verdict}, {KNOWN}").text = "\n".join(lines)
        elif (tag := _TAGS.get(judged.standing)) is None:
            SubElement(case, "system-out").text = "\n".join(lines)
        else:
            SubElement(case, tag, type=lines[0], message=": ".join(lines[:2])).text = "\n".join(lines)
    for element in (*suites.values(), root):
        _with_counts(element)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="us-ascii").decode()}'
