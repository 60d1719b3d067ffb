// Twilio's SDK against the simulated Twilio.
const { baseURL, ownURL, called, main, sid, password } = require("./sdk");
const assert = require("assert/strict");
const twilio = require("twilio");

const isSigned = (call) => twilio.validateRequest(password, call.headers["x-twilio-signature"], call.url, call.fields);

main(async () => {
  const client = twilio(sid, password);
  client.api.baseUrl = baseURL;
  const send = (to) => client.messages.create({ from: "+15555550100", to, body: "Hello & 😀", statusCallback: `${ownURL}/status?m=1` });

  const sent = await send("+447700900905");
  assert.deepEqual([sent.status, sent.body, sent.numSegments], ["queued", "Hello & 😀", "1"]);
  assert(isSigned(await called(({ fields }) => fields.MessageSid === sent.sid && fields.MessageStatus === "delivered")));
  assert(isSigned(await called(({ fields }) => fields.Body === "YES" && fields.From === "+447700900905")));
  const fetched = await client.messages(sent.sid).fetch();
  assert.deepEqual([fetched.status, fetched.price], ["delivered", "-0.00750"]);

  await assert.rejects(send("+447700900903"), { code: 21211, status: 400 });
  await assert.rejects(send("+447700900904"), { code: 20429, status: 429 });
});
