"""The classes whose values can be looked into without running any code of a spec's."""

from collections import Counter, OrderedDict, defaultdict, deque
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

from ruleproof.language.maps import Map

ROWS = frozenset({list, tuple, str, bytes, deque})
SETS = frozenset({set, frozenset, type({}.keys()), type({}.values())})
MAPPINGS = frozenset({dict, Map, Counter, OrderedDict, defaultdict})
NUMBERS = frozenset({int, float, Decimal, Fraction, date, datetime, timedelta})
