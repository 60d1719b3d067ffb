// What the scripts that use the makers' SDKs share. Each is run as: node SCRIPT BASE_URL CALLBACK_ADDRESS
const http = require("http");

// No SDK may reach its maker's own host, whatever its defaults: no name is resolved, and no proxy is used.
const dns = require("dns");
const lookup = dns.lookup;
dns.lookup = (host, ...rest) => {
  if (host !== "127.0.0.1" && host !== "127.0.0.2") throw new Error(`a test tried to reach ${host}`);
  return lookup(host, ...rest);
};
for (const name of Object.keys(process.env)) {
  if (/_proxy$/i.test(name) || name.startsWith("TWILIO_")) delete process.env[name];
}

const [baseURL, own] = process.argv.slice(2);
const ownURL = `http://${own}`;
const { hostname, port } = new URL(ownURL);
const calls = [];

// until waits until a function finds something, and returns that.
async function until(find) {
  for (;;) {
    const found = await find();
    if (found) return found;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
}

// called waits for a callback that passes a test. A call has url, headers and fields.
const called = (passes) => until(() => calls.find(passes));

// main serves callbacks, which answer may answer, while a test runs.
function main(test, answer = (call, response) => response.end()) {
  const server = http.createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const body = Buffer.concat(chunks).toString();
    const url = ownURL + request.url;
    const form = request.method === "GET" ? new URL(url).searchParams : new URLSearchParams(body);
    const fields = request.headers["content-type"] === "application/json" ? JSON.parse(body) : Object.fromEntries(form);
    const call = { url, headers: request.headers, fields };
    calls.push(call);
    answer(call, response);
  });
  server.listen(Number(port), hostname, async () => {
    await test(); // a failure ends the process with its error
    process.stdout.write("done\n", () => process.exit(0));
  });
}

module.exports = { baseURL, ownURL, until, called, main, sid: "AC00000000000000000000000000000001", password: "secret" };
