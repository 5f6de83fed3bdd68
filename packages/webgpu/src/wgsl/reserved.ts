/** WGSL's keywords and reserved words, which not even a struct's member may use. */
const KEYWORDS = `alias break case const const_assert continue continuing default diagnostic discard
else enable false fn for if let loop override requires return struct switch true var while
NULL Self abstract active alignas alignof as asm asm_fragment async attribute auto await become
binding_array cast catch class co_await co_return co_yield coherent column_major common compile
compile_fragment concept const_cast consteval constexpr constinit crate debugger decltype delete
demote demote_to_helper do dynamic_cast enum explicit export extends extern external fallthrough
filter final finally friend from fxgroup get goto groupshared highp impl implements import inline
instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable
namespace new nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null
nullptr of operator package packoffset partition pass patch pixelfragment precise precision
premerge priv protected pub public readonly ref regardless register reinterpret_cast require
resource restrict self set shared sizeof smooth snorm static static_assert static_cast std
subroutine super target template this thread_local throw trait try type typedef typeid typename
typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with
writeonly yield`;

/** The predeclared and helper names that generated code uses, and that a declaration would hide. */
const USED = `bool f16 f32 i32 u32 array atomic ptr bitcast select abs min max sqrt floor ceil trunc
round countOneBits countLeadingZeros countTrailingZeros inverseSqrt exp log pow sin cos atan2 tanh
workgroupBarrier storageBarrier function private workgroup uniform storage read write read_write
main params Params launch Launch guard from_bits any_in_workgroup votes_cast votes_counted
workgroupUniformLoad`;

const USED_FAMILIES =
  /^(vec[234][fiuh]?|(guard|shuffle)_(vec\d[fiu]|[iu]32)|(atomic|subgroup)[A-Z][A-Za-z]*)$/;

let keywords: Set<string> | undefined;
let used: Set<string> | undefined;

export function isKeyword(name: string): boolean {
  return (keywords ??= new Set(KEYWORDS.split(/\s/))).has(name);
}

export function isReserved(name: string): boolean {
  used ??= new Set(USED.split(/\s/));
  return isKeyword(name) || used.has(name) || USED_FAMILIES.test(name);
}
