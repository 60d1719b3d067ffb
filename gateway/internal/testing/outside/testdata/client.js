// Usage: node client.js LIBRARY PORT. Sends one message, and prints its receipt.
const [library, port] = process.argv.slice(2);
const session = require(library).connect({ host: '127.0.0.1', port: Number(port) });
let id;

function ok(then) {
  return (pdu) => {
    if (pdu.command_status !== 0) throw new Error(`${pdu.command}: status ${pdu.command_status}`);
    then(pdu);
  };
}

session.bind_transceiver({ system_id: 'app', password: 'secret' }, ok(() => {
  const message = { source_addr: '15555550100', destination_addr: '447700900123', registered_delivery: 1, short_message: 'Привет 😀' };
  session.submit_sm(message, ok((pdu) => { id = pdu.message_id; }));
}));

session.on('deliver_sm', (pdu) => {
  console.log(id, pdu.receipted_message_id, pdu.message_state, pdu.short_message.message);
  session.send(pdu.response());
  session.unbind(ok(() => session.close()));
});
