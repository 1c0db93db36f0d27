import { isRecord } from "./results.js";

/** A copy of a JSON Schema that, at every depth, does not require the fields that `isOptional`. */
export function relaxed(schema: unknown, isOptional: (field: unknown) => boolean): unknown {
  const relax = (part: unknown): unknown => relaxed(part, isOptional);
  if (Array.isArray(schema)) return schema.map(relax);
  if (!isRecord(schema)) return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, it]) => [key, relax(it)]));
  const { required, properties } = schema;
  if (!Array.isArray(required) || !isRecord(properties)) return copy;
  return { ...copy, required: required.filter((name) => !isOptional(properties[name])) };
}
