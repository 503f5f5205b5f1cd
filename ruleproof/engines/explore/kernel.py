"""The search loop, in LLVM.

States are stored whole, twice: in a queue in the order of their discovery, and in an open hash
table. Successors are made in batches, their slots are prefetched, and only then are they probed,
so that the cache misses of a batch overlap.
"""

from __future__ import annotations

from enum import IntEnum

BATCH = 256
EXTRA_WORDS = 3
"""After its state, a successor has the number of its move, its parent, and its slot."""


class Cell(IntEnum):
    """The control block that Python and the native code share, one 64-bit word each."""

    HEAD = 0
    COUNT = 1
    ROOM = 2
    SHIFT = 3
    QUEUE = 4
    TABLE = 5
    PARENTS = 6
    BUFFER = 7
    FIRED = 8
    LEVEL_END = 9
    DEPTH = 10
    MAX_DEPTH = 11
    MAX_STATES = 12
    IS_CUT = 13
    ALERT = 14
    MOVE = 15
    FIRST_SUCCESSOR = 16
    BUDGET = 17
    ARMED = 18
    """From here on, one word for each alert: whether it interrupts the search."""


class Status(IntEnum):
    DONE = 0
    PAUSED = 1
    FULL = 2
    ALERT = 3


def _each_word(words: int, template: str) -> str:
    return "\n".join(template.replace("#+", str(at + 1)).replace("#", str(at)) for at in range(words))


def _state_functions(words: int) -> str:
    mix = """%p# = getelementptr i64, ptr %state, i64 #
%w# = load i64, ptr %p#
%x# = xor i64 %h#, %w#
%m# = mul i64 %x#, -7046029254386353131
%s# = lshr i64 %m#, 32
%h#+ = xor i64 %m#, %s#"""
    compare = """%pa# = getelementptr i64, ptr %a, i64 #
%pb# = getelementptr i64, ptr %b, i64 #
%a# = load i64, ptr %pa#
%b# = load i64, ptr %pb#
%e# = icmp eq i64 %a#, %b#
%same#+ = and i1 %same#, %e#"""
    return f"""
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)

define internal i64 @home(ptr %state, i64 %shift, ptr %table) alwaysinline {{
%h0 = add i64 0, 0
{_each_word(words, mix)}
%mixed = mul i64 %h{words}, -4658895280553007687
%slot = lshr i64 %mixed, %shift
%place = getelementptr [{words} x i64], ptr %table, i64 %slot
call void @llvm.prefetch.p0(ptr %place, i32 1, i32 3, i32 1)
ret i64 %slot
}}

define internal void @copy(ptr %to, ptr %from) alwaysinline {{
{
        _each_word(
            words,
            '''%f# = getelementptr i64, ptr %from, i64 #
%t# = getelementptr i64, ptr %to, i64 #
%w# = load i64, ptr %f#
store i64 %w#, ptr %t#''',
        )
    }
ret void
}}

; The empty slot where the state belongs, or null if the table has it already.
define internal ptr @vacancy(ptr %a, i64 %first, i64 %shift, ptr %table) alwaysinline {{
entry:
%mask = lshr i64 -1, %shift
br label %look
look:
%slot = phi i64 [%first, %entry], [%wrapped, %compare]
%b = getelementptr [{words} x i64], ptr %table, i64 %slot
%occupant = load i64, ptr %b
%is_empty = icmp eq i64 %occupant, 0
br i1 %is_empty, label %empty, label %compare
compare:
%same0 = or i1 true, true
{_each_word(words, compare)}
%following = add i64 %slot, 1
%wrapped = and i64 %following, %mask
br i1 %same{words}, label %present, label %look
empty:
ret ptr %b
present:
ret ptr null
}}
"""


def _cells() -> str:
    return "\n".join(f"%{cell.name} = getelementptr i64, ptr %control, i64 {cell.value}" for cell in Cell)


def _rehash(words: int) -> str:
    return f"""
define i64 @rehash(ptr noalias %control) {{
entry:
{_cells()}
%count = load i64, ptr %COUNT
%shift = load i64, ptr %SHIFT
%queue = load ptr, ptr %QUEUE
%table = load ptr, ptr %TABLE
br label %test
test:
%at = phi i64 [0, %entry], [%next, %insert]
%is_more = icmp slt i64 %at, %count
br i1 %is_more, label %insert, label %done
insert:
%later = add i64 %at, 16
%ahead = getelementptr [{words} x i64], ptr %queue, i64 %later
call i64 @home(ptr %ahead, i64 %shift, ptr %table)
%state = getelementptr [{words} x i64], ptr %queue, i64 %at
%slot = call i64 @home(ptr %state, i64 %shift, ptr %table)
%place = call ptr @vacancy(ptr %state, i64 %slot, i64 %shift, ptr %table)
call void @copy(ptr %place, ptr %state)
%next = add i64 %at, 1
br label %test
done:
ret i64 0
}}
"""


def _store_batch(words: int) -> str:
    entry = f"[{words + EXTRA_WORDS} x i64]"
    return f"""
define internal void @store_batch(ptr noalias %control, i64 %size) {{
entry:
{_cells()}
%shift = load i64, ptr %SHIFT
%queue = load ptr, ptr %QUEUE
%table = load ptr, ptr %TABLE
%parents = load ptr, ptr %PARENTS
%buffer = load ptr, ptr %BUFFER
%fired = load ptr, ptr %FIRED
%depth = load i64, ptr %DEPTH
%max_depth = load i64, ptr %MAX_DEPTH
%is_shallow = icmp slt i64 %depth, %max_depth
%max_states = load i64, ptr %MAX_STATES
%limit = select i1 %is_shallow, i64 %max_states, i64 0
br label %test
test:
%at = phi i64 [0, %entry], [%next, %probe], [%next, %add], [%next, %cut]
%is_more = icmp slt i64 %at, %size
br i1 %is_more, label %probe, label %done
probe:
%next = add i64 %at, 1
%state = getelementptr {entry}, ptr %buffer, i64 %at
%move_at = getelementptr i64, ptr %state, i64 {words}
%parent_at = getelementptr i64, ptr %state, i64 {words + 1}
%slot_at = getelementptr i64, ptr %state, i64 {words + 2}
%move = load i64, ptr %move_at
%tally_at = getelementptr i64, ptr %fired, i64 %move
%tally = load i64, ptr %tally_at
%new_tally = add i64 %tally, 1
store i64 %new_tally, ptr %tally_at
%slot = load i64, ptr %slot_at
%place = call ptr @vacancy(ptr %state, i64 %slot, i64 %shift, ptr %table)
%is_known = icmp eq ptr %place, null
br i1 %is_known, label %test, label %new
new:
%count = load i64, ptr %COUNT
%is_allowed = icmp slt i64 %count, %limit
br i1 %is_allowed, label %add, label %cut
add:
call void @copy(ptr %place, ptr %state)
%end = getelementptr [{words} x i64], ptr %queue, i64 %count
call void @copy(ptr %end, ptr %state)
%parent = load i32, ptr %parent_at
%link = getelementptr i32, ptr %parents, i64 %count
store i32 %parent, ptr %link
%new_count = add i64 %count, 1
store i64 %new_count, ptr %COUNT
br label %test
cut:
store i64 1, ptr %IS_CUT
br label %test
done:
ret void
}}
"""


def _search(words: int) -> str:
    entry = f"[{words + EXTRA_WORDS} x i64]"
    return f"""
define i64 @search(ptr %control) {{
entry:
{_cells()}
%shift = load i64, ptr %SHIFT
%queue = load ptr, ptr %QUEUE
%table = load ptr, ptr %TABLE
%buffer = load ptr, ptr %BUFFER
%room = load i64, ptr %ROOM
br label %batch
batch:
%first = load i64, ptr %HEAD
%count = load i64, ptr %COUNT
%is_done = icmp eq i64 %first, %count
br i1 %is_done, label %done, label %level
level:
%old_end = load i64, ptr %LEVEL_END
%is_new_level = icmp eq i64 %first, %old_end
%end = select i1 %is_new_level, i64 %count, i64 %old_end
store i64 %end, ptr %LEVEL_END
%old_depth = load i64, ptr %DEPTH
%descent = zext i1 %is_new_level to i64
%depth = add i64 %old_depth, %descent
store i64 %depth, ptr %DEPTH
%is_full = icmp sge i64 %count, %room
br i1 %is_full, label %full, label %afford
afford:
%budget = load i64, ptr %BUDGET
%less = sub i64 %budget, 1
store i64 %less, ptr %BUDGET
%is_spent = icmp sle i64 %budget, 0
%last = add i64 %first, {BATCH}
br i1 %is_spent, label %paused, label %expand
expand:
%head = phi i64 [%first, %afford], [%next_head, %advance]
%size = phi i64 [0, %afford], [%new_size, %advance]
%state = getelementptr [{words} x i64], ptr %queue, i64 %head
%new_size = call i64 @expand(ptr %state, ptr %buffer, i64 %size, ptr %control)
%is_alert = icmp slt i64 %new_size, 0
br i1 %is_alert, label %alert, label %test
test:
%at = phi i64 [%size, %expand], [%next, %locate]
%is_more = icmp slt i64 %at, %new_size
br i1 %is_more, label %locate, label %advance
locate:
%successor = getelementptr {entry}, ptr %buffer, i64 %at
%parent_at = getelementptr i64, ptr %successor, i64 {words + 1}
%parent = trunc i64 %head to i32
store i32 %parent, ptr %parent_at
%slot = call i64 @home(ptr %successor, i64 %shift, ptr %table)
%slot_at = getelementptr i64, ptr %successor, i64 {words + 2}
store i64 %slot, ptr %slot_at
%next = add i64 %at, 1
br label %test
advance:
%next_head = add i64 %head, 1
store i64 %next_head, ptr %HEAD
%in_level = icmp slt i64 %next_head, %end
%in_batch = icmp slt i64 %next_head, %last
%has_room = icmp slt i64 %new_size, {BATCH}
%may_go_on = and i1 %in_level, %in_batch
%goes_on = and i1 %may_go_on, %has_room
br i1 %goes_on, label %expand, label %flush
flush:
call void @store_batch(ptr %control, i64 %new_size)
br label %batch
alert:
call void @store_batch(ptr %control, i64 %size)
ret i64 {Status.ALERT.value}
done:
ret i64 {Status.DONE.value}
paused:
ret i64 {Status.PAUSED.value}
full:
ret i64 {Status.FULL.value}
}}

define i64 @successors(ptr %state, ptr %buffer, ptr %control) {{
%size = call i64 @expand(ptr %state, ptr %buffer, i64 0, ptr %control)
ret i64 %size
}}
"""


def kernel(words: int) -> str:
    """Needs `@expand(state, buffer, size, control)`, which appends a state's successors to the
    buffer and returns its new size, or raises an alert and returns -1."""
    return _state_functions(words) + _rehash(words) + _store_batch(words) + _search(words)
