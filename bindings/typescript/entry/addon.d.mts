export function resolveFrom(file: string, name: string): string;
export function addonFile(folder: string): string;
