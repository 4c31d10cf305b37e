-- The machine's result, and stopping it on a fault.

---@type Part
return {
  members = [=[
@faults int32_t fault_code;
@result detent_result result;
@hooks bool busy; /* in a call that may run hooks */
]=],

  declarations = [=[
/* DETENT_RUNNING until the machine ends or faults. */
detent_result $_result(const $_t *m);
@if faults

/* Stops the machine as faulted, as a hook may. The code is the caller's own, from 0 up. */
void $_fault($_t *m, int32_t code);

/* Why the machine faulted: a DETENT_FAULT_ constant, or the code given to $_fault. */
int32_t $_fault_code(const $_t *m);
@end
]=],

  support = [=[
@if faults
static void $:halt($_t *m, int32_t code) {
  if (m->result != DETENT_FAULTED) {
    m->result = DETENT_FAULTED;
    m->fault_code = code;
    @trace detent_trace_fault(&m->trace, code);
  }
}

@end
static bool $.is_running(const $_t *m) {
  @hooks return m->result == DETENT_RUNNING && (m->busy || m->active[0] != $^NO_STATE);
  @result+!hooks return m->result == DETENT_RUNNING && m->active[0] != $^NO_STATE;
  @!result return m->active[0] != $^NO_STATE;
}
]=],

  definitions = [=[
detent_result $_result(const $_t *m) {
  @result return m->result;
  @!result (void)m;
  @!result return DETENT_RUNNING;
}
@if faults+!trace

void $_fault($_t *m, int32_t code) {
  $:halt(m, code);
}
@end
@if faults

int32_t $_fault_code(const $_t *m) {
  return m->fault_code;
}
@end
]=],
}
