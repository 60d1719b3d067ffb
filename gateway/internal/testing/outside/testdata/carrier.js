// Usage: node carrier.js LIBRARY. A carrier that gives ids in hexadecimal and
// reports them in decimal. Its handset sends each part back, as the library read it.
const server = require(process.argv[2]).createServer((session) => {
  let serial = 0xabc000;
  session.on('error', () => {});
  session.on('bind_transceiver', (pdu) => session.send(pdu.response()));
  session.on('submit_sm', (pdu) => {
    const back = { source_addr: pdu.destination_addr, destination_addr: pdu.source_addr };
    session.send(pdu.response({ message_id: (++serial).toString(16) }));
    session.deliver_sm({ ...back, esm_class: 4, short_message: `id:${serial} sub:001 dlvrd:001 stat:DELIVRD err:000` });
    session.deliver_sm({ ...back, data_coding: pdu.data_coding, short_message: pdu.short_message.message });
  });
});
server.listen(0, '127.0.0.1', () => console.log(server.address().port));
