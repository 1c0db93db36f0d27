"""One thin method for each operation, written once, as a coroutine.

`AsyncGatewright` inherits them, and `Gatewright` wraps them. A method's parameters have the names
of its request's fields, so it hands over its `locals()`.
"""

from gatewright._operations.audit import AuditOperations
from gatewright._operations.calls import CallOperations
from gatewright._operations.control import ControlOperations
from gatewright._operations.gates import GateOperations


class Operations(CallOperations, GateOperations, AuditOperations, ControlOperations):
    pass
