/* eslint-env node */
// perfetto.js FOLDER: runs the trace processor of Perfetto's UI, which is made for a web worker.
// Its requests come on standard input, and its replies go to standard output.
const fs = require("fs"), path = require("path"), vm = require("vm");

const read = name => fs.readFileSync(path.join(process.argv[2], name));

class XMLHttpRequest {
  open(method, url) { this.response = read(url); }
  send() {}
}

Object.assign(global, { self: global, importScripts() {}, location: { href: "" }, XMLHttpRequest });
console.log = console.error;
vm.runInThisContext(read("engine_bundle.js").toString());

const port = { postMessage: reply => process.stdout.write(reply) };
global.onmessage({ data: port });
setImmediate(() => port.onmessage({ data: fs.readFileSync(0) }));
