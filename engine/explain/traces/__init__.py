"""Recording a case as a trace, and comparing a stored trace with a fresh one."""
