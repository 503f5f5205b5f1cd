from ruleproof.caching import CachedFunction as CachedFunction  # TRANSITIONAL
from ruleproof.caching import cache as cache
