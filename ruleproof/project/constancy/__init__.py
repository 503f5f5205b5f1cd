"""Decides whether something that lives outside a call can be read as a constant.

A proof reads modules and classes as they are after import. That is right for a name or an attribute that no
code of the project can assign (`accesses`), and for a list, set or dict that can reach only uses which are
known to read it (`escapes`). `program` asks both.
"""
