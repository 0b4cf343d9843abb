/** What an OpenAPI 3 description has against a fake's exchanges. A fake may leave a field out, but not invent one. */
export function checkExchanges(description, exchanges, { prefix = '' } = {}) {
  const resolve = (part) =>
    part?.$ref ? resolve(part.$ref.split('/').reduce((at, key) => (key === '#' ? at : at[key]), description)) : part;

  function faultsIn(given, value, path: string): string[] {
    const { allOf = [], ...own } = resolve(given);
    const parts = [own, ...allOf.map(resolve)];
    const schema = Object.assign({}, ...parts);
    // GitLab's description does not say which fields can be null.
    if (value === null) return [];
    const choices = (schema.oneOf ?? schema.anyOf)?.map((choice) => faultsIn(choice, value, path));
    if (choices) return choices.sort((a, b) => a.length - b.length)[0];
    // Nor does it always say that an answer is a list.
    if (Array.isArray(value)) return value.flatMap((item) => faultsIn(schema.items ?? schema, item, path));
    if (schema.type && schema.type.replace('integer', 'number') !== typeof value)
      return [`${path} is no ${schema.type}`];
    if (schema.enum && !schema.enum.includes(value)) return [`${path} cannot be ${value}`];
    if (typeof value !== 'object' || !parts.some(({ properties }) => properties)) return [];
    const properties = Object.assign({}, ...parts.map((part) => part.properties));
    return Object.entries(value).flatMap(([key, field]) =>
      properties[key] ? faultsIn(properties[key], field, `${path}.${key}`) : `${path}.${key} is not described`,
    );
  }

  function faultsInBody(part, json, path: string) {
    const schema = resolve(part)?.content?.['application/json']?.schema;
    return schema && json !== undefined ? faultsIn(schema, JSON.parse(JSON.stringify(json)), path) : [];
  }

  // A fixed word in a path goes before a parameter.
  const templates = Object.keys(description.paths).sort((a, b) => a.split('{').length - b.split('{').length);
  const [operations, faults] = [new Set<string>(), new Set<string>()];
  for (const { method, path, search, body, reply } of exchanges) {
    const operationAt = (template: string) => description.paths[template][method.toLowerCase()];
    const fits = (template: string) =>
      RegExp(`^${template.replace(/[()]/g, '').replace(/{\w+}/g, '[^/]+')}$`).test(path);
    const template = templates.find((each) => operationAt(each) && fits(each));
    const name = `${method} ${(template ?? path.replace(/\d+(?=\/|$)(?<!v4)/g, 'N')).replace(prefix, '')}`;
    operations.add(name);
    if (!template) {
      faults.add(`${name} is not described`);
      continue;
    }
    const { parameters = [], requestBody, responses } = operationAt(template);
    const { status = 200, json } = reply;
    const found = [
      ...[...search].flatMap(([key, value]) => {
        const parameter = parameters.map(resolve).find((each) => each.name === key);
        if (!parameter) return `?${key} is not described`;
        return parameter.schema?.enum ? faultsIn(parameter.schema, value, `?${key}`) : [];
      }),
      ...faultsInBody(requestBody, body.length > 0 ? JSON.parse(body) : undefined, 'request'),
      ...(responses[status] ? faultsInBody(responses[status], json, 'answer') : [`${status} is not described`]),
    ];
    for (const fault of found) faults.add(`${name}: ${fault}`);
  }
  return { operations: [...operations].sort(), faults: [...faults].sort() };
}
