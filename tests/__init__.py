import sys

# pytest compiles the toolkit anew, as it does any package with a plugin, and `compileall` cannot do that for
# it. Under PYTHONDONTWRITEBYTECODE, each worker and each pytest that a test starts would repeat the work.
sys.dont_write_bytecode = False
