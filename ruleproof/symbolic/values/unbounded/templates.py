"""Generic items: values that depend on bound variables, and the code that is run on one."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from ruleproof import logic
from ruleproof.declarations.types.classes import is_record
from ruleproof.logic import FALSE, TRUE, Domain, Term, integer, negate, postorder
from ruleproof.logic.binders.quantifiers import exists
from ruleproof.logic.binders.ranges import Binder, Window
from ruleproof.logic.rewrite import substitute
from ruleproof.logic.symbols import bound, is_bound
from ruleproof.runtime import rules
from ruleproof.symbolic.datamodel.kind import Kind, form_of
from ruleproof.symbolic.state.evaluator import Evaluator
from ruleproof.symbolic.state.events import ERROR, EXCLUDED, Event, first_events
from ruleproof.symbolic.state.fingerprints import CHANGEABLE, fingerprint
from ruleproof.symbolic.state.flow import PathState
from ruleproof.symbolic.state.guesses import BrokenGuess
from ruleproof.symbolic.state.unions import Union, nominal_classes_of
from ruleproof.symbolic.state.values import Ref, Refusal, Symbolic, Value, lowered, serials


class Unbounded(Kind):
    """A collection with a generic item. It merges with the other kinds of its class, so it goes first."""

    is_mergeable = True
    is_unbounded = True
    generality = 1

    @property
    def depth(self) -> int:
        """How many collections with generic items are nested here, itself included."""
        raise NotImplementedError

    def generic(self) -> tuple[Binder, Value]:
        """A new binder, and the item that a loop gets at its variables."""
        raise NotImplementedError

    def generic_item(self, ev: Evaluator) -> tuple[Binder, Value]:
        return self.generic()

    def own_terms(self) -> Sequence[Term]:
        """The variables of its generic item."""
        raise NotImplementedError


def depth_of(value: Value) -> int:
    if isinstance(value, Unbounded):
        return value.depth
    return max(map(depth_of, value.parts()), default=0) if isinstance(value, Symbolic) else 0


@cache
def placeholder(depth: int, number: int, domain: Domain) -> Term:
    """The variable of a generic item. All at one depth share it, so equal collections look alike."""
    return bound(f"at{depth}.{number}", domain)


def terms_of(value: Value) -> Iterator[Term]:
    if isinstance(value, Term):
        yield value
    elif isinstance(value, Symbolic):
        for part in value.parts():
            yield from terms_of(part)


def scope_of(value: Value) -> list[Term]:
    """The bound variables that a value depends on, other than those of its own generic items."""

    def own(part: Value) -> Iterator[Term]:
        if isinstance(part, Symbolic):
            yield from part.own_terms() if isinstance(part, Unbounded) else ()
            for each in part.parts():
                yield from own(each)

    inner = set(own(value))
    return [each for each in postorder(terms_of(value)) if is_bound(each) and each not in inner]


def instantiated(value: Value, changes: Mapping[Term, Term]) -> Value:
    """The value with terms in place of bound variables."""
    old = list(dict.fromkeys(terms_of(value)))
    new = dict(zip(old, substitute(old, changes), strict=True))

    def term(each: Term, domain: Domain | None) -> Term:
        found = new[each] if each in new else substitute([each], changes)[0]
        is_within = domain is None or found.is_bool or found.domain.meet(domain) == found.domain
        return found if is_within or domain is None else logic.clamp(found, domain.low, domain.high)

    def part(each: Value) -> Value:
        if isinstance(each, Term):
            return lowered(term(each, None))
        changed = each.mapped(part, term) if isinstance(each, Symbolic) else each
        return changed.lowered() if isinstance(changed, Symbolic) else changed

    return value if all(a is b for a, b in new.items()) else part(value)


def snapshot(ev: Evaluator, value: Value, seen: Callable[[Ref], object] = lambda _: None) -> Value:
    """The value as it is now, with each object in it replaced by a content that can only be read.

    It loses the classes that the path rules out, such as None after a test for that.
    """

    def copy(each: Value, around: tuple[Ref, ...]) -> Value:
        if fingerprint(each) != CHANGEABLE and not _may_narrow(ev, each):
            return each
        if isinstance(each, Union):
            return ev.flow.each(each, lambda option: copy(option, around))
        form = form_of(ev, each)
        if form.is_opaque or each in around or (isinstance(each, Ref) and form.cls.__hash__ is not None):
            raise Refusal(f"a collection of any size cannot hold {form.description}")
        if is_record(form.cls):  # A frozen one too, since what it holds may have changed.
            _require_valid(ev, each)
        if isinstance(each, Ref):
            seen(each)
            around = (*around, each)
        return form.mapped(lambda part: copy(part, around), lambda term, _: term)

    return copy(value, ())


def _may_narrow(ev: Evaluator, value: Value) -> bool:
    if isinstance(value, Union) and len(nominal_classes_of([value])) > 1:
        tests = (logic.equal(value.tag, integer(at)) for at in range(len(value.options)))
        if any(ev.flow.path.facts.truth(each) is False for each in tests):
            return True
    parts = value.parts() if isinstance(value, Symbolic) and not isinstance(value, Unbounded) else ()
    return any(_may_narrow(ev, each) for each in parts)


def _require_valid(ev: Evaluator, record: Value) -> None:
    """A real run makes no check here, so one that succeeds may well have an invalid record."""
    check = partial(rules.check_record, ev.contracts, record)
    if not ev.flow.is_known_to_succeed:
        return check()
    for event, when in ev.flow.attempt(check).events.items():
        if event is ERROR:
            ev.flow.refuse_if(when, "data of any size cannot hold a record that may be invalid")
        else:
            ev.flow.record(when, event)
    return None


def stored(ev: Evaluator, value: Value) -> Value:
    """The value as an item of a collection of any size. The objects in it may not change from now on."""
    return snapshot(ev, value, ev.heap.seal)


def for_each(ev: Evaluator, binder: Binder, action: Callable[[], object], stop: object = None) -> None:
    """Run an action once for all values of a binder. It may change nothing, and what it makes is dropped.

    It may leave for the target `stop`, as `any` does at the first hit. An event happens if it does for any
    value, save a failure that comes after a stop. Assumptions are true of every value, so they go last.
    """
    flow, heap = ev.flow, ev.heap
    entry, store, checks, escapes = flow.path, heap.snapshot(), len(flow.checks), len(flow.escapes)
    is_caught = flow.handler is not None

    def run() -> None:
        with (
            ev.choices.under(binder.variables),
            ev.assumptions.skipping_rounds(),
            heap.freezing(next(serials)),
        ):
            action()

    with flow.catching(None):
        flow.run_from(entry.given(binder.condition), store, run)
    events, jumps = first_events(made := flow.take_checks(checks)), flow.take_escapes(escapes)
    flow.resume(PathState(None, entry, store, None))
    if any(each.target is not stop or each.value is not True for each in jumps):
        raise Refusal("this is not modelled for each item of a collection of any size")
    stops = logic.any_of(each.path.since(entry) for each in jumps)
    for event, when in sorted(events.items(), key=lambda pair: _precedence(pair[0])):
        is_reached = negate(_at_an_earlier_value(binder, stops)) if event is ERROR else TRUE
        happens = exists(binder.variables, logic.both(when, is_reached))
        if event is ERROR and flow.is_known_to_succeed and not isinstance(binder, Window):
            # The order of a dict is not modelled, and in the real one any stop may have come first.
            happens = logic.both(happens, negate(exists(binder.variables, stops)))
        if isinstance(event, BrokenGuess):
            broken = {g: exists(binder.variables, logic.both(when, c)) for g, c in event.conditions.items()}
            flow.record(happens, replace(event, conditions=broken))
        elif event is ERROR and is_caught:
            flow.refuse_if(happens, "an exception from an item of a collection of any size cannot be caught")
        else:
            causes = [each.about for each in made if each.event is event]
            is_certain = all(each.is_certain for each in made if each.event is event)
            # A caller that excludes failures may ask what they are about, so the first cannot stand for all.
            is_mixed = flow.is_known_to_succeed and any(each is not causes[0] for each in causes)
            record = partial(
                flow.record, happens, event, about=None if is_mixed else next(iter(causes), None)
            )
            record() if is_certain else flow.doubting(record)
    flow.leave_if(exists(binder.variables, stops), stop, True)


def _precedence(event: Event) -> int:
    """What is not modelled at one value may have changed the others, so it goes before their failures."""
    return 2 if event is EXCLUDED else int(event is ERROR or isinstance(event, BrokenGuess))


def _at_an_earlier_value(binder: Binder, condition: Term) -> Term:
    """In a set, any value may be the first."""
    if not isinstance(binder, Window):
        return FALSE
    earlier = bound("i", binder.variable.domain)
    [holds] = substitute([condition], {binder.variable: earlier})
    return exists([earlier], logic.both(logic.less(earlier, binder.variable), holds))


def some(ev: Evaluator, binder: Binder, test: Callable[[], Term]) -> Term:
    """Whether the test, which is as an action of `for_each`, holds for any value of the binder."""
    found = [FALSE]
    for_each(ev, binder, lambda: found.append(test()))
    return exists(binder.variables, logic.both(binder.condition, found[-1]))


def every(ev: Evaluator, binder: Binder, test: Callable[[], Term]) -> Term:
    return negate(some(ev, binder, lambda: negate(test())))
