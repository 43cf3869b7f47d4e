// A reporter for `node --test`: one line of JSON for each test that ends.
export default async function* (events) {
  const titles = new Map();
  for await (const { type, data } of events) {
    if (type === "test:start") {
      titles.set(data.file, [...(titles.get(data.file) ?? []).slice(0, data.nesting), data.name]);
    }
    if ((type !== "test:pass" && type !== "test:fail") || data.todo) continue;
    const error = data.details.error;
    if ((data.details.type === "suite" && !data.skip) || error?.failureType === "subtestsFailed") continue;
    const cause = error?.cause ?? error;
    const row = {
      file: data.file ?? "",
      name: (titles.get(data.file) ?? [data.name]).slice(0, data.nesting).concat(data.name).join(" > "),
      skipped: Boolean(data.skip),
      seconds: data.details.duration_ms / 1000,
      failure: type === "test:fail" ? String(cause?.stack ?? cause) : null,
    };
    yield `${JSON.stringify(row)}\n`;
  }
}
