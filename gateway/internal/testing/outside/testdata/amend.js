// Usage: node amend.js LIBRARY PORT ID. Tries to cancel and to replace a message, and prints the responses.
const [library, port, id] = process.argv.slice(2);
const session = require(library).connect({ host: '127.0.0.1', port: Number(port) });
const show = (pdu) => console.log(pdu.command, pdu.command_status, pdu.additional_status_info_text);

session.bind_transmitter({ system_id: 'app', password: 'secret' }, () => {
  session.cancel_sm({ message_id: id }, show);
  session.replace_sm({ message_id: id, short_message: 'Never' }, show);
  session.unbind(() => session.close());
});
