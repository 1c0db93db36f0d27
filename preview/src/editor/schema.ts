/** Walks the policy file's JSON Schema. */

import type { Path } from "./cursor-path";

export interface Schema {
  $ref?: string;
  $defs?: Record<string, Schema>;
  allOf?: Schema[];
  anyOf?: Schema[];
  type?: string | string[];
  description?: string;
  enum?: unknown[];
  const?: unknown;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  items?: Schema;
}

/** Every schema that the value at a path might have. */
export function schemasAt(root: Schema, path: Path): Schema[] {
  const alternatives = (schema: Schema | boolean | undefined): Schema[] => {
    if (typeof schema !== "object") return [];
    const target = root.$defs?.[schema.$ref?.split("/").at(-1) ?? ""];
    const parts = [target, ...(schema.anyOf ?? []), ...(schema.allOf ?? [])];
    return [schema, ...parts.flatMap(alternatives)];
  };
  const child = ({ items, properties = {}, additionalProperties }: Schema, step: Path[number]) => {
    if (step === 0) return items;
    return Object.hasOwn(properties, step) ? properties[step] : additionalProperties;
  };
  return path.reduce(
    (schemas, step) => [...new Set(schemas.flatMap((schema) => alternatives(child(schema, step))))],
    alternatives(root),
  );
}

export function keysOf(schemas: Schema[]): Map<string, Schema> {
  return new Map(schemas.flatMap(({ properties = {} }) => Object.entries(properties)));
}

export function valuesOf(schemas: Schema[]): string[] {
  const values = schemas.flatMap(
    (schema) => schema.enum ?? schema.const ?? (schema.type === "boolean" ? [true, false] : []),
  );
  return [...new Set(values.map(String))];
}
