-- What the host chooses for an instance: its authority and its seed.

---@type Part
return {
  members = [=[
@random uint32_t random;
@authority $_authority_t authority;
]=],

  declarations = [=[
@if authority
/* Rows that read a variable which this authority may not read are passed over. */
void $_set_authority($_t *m, $_authority_t authority);

@end
@if random
/* Equal seeds give equal choices on every platform. The seed is 0 until this is called. */
void $_seed($_t *m, uint32_t seed);
@end
]=],

  definitions = [=[
@if authority
@trace static void $.untraced_set_authority($_t *m, $_authority_t authority) {
@!trace void $_set_authority($_t *m, $_authority_t authority) {
  if (authority < $^AUTHORITY_COUNT) {
    m->authority = authority;
  }
}

@end
@if random
@trace static void $.untraced_seed($_t *m, uint32_t seed) {
@!trace void $_seed($_t *m, uint32_t seed) {
  m->random = seed;
}
@end
]=],
}
