// An application written for Twilio, with one line changed.
const { baseURL, ownURL, until, called, main, sid, password } = require("./sdk");
const assert = require("assert/strict");
const twilio = require("twilio");

function connect(token, user = sid) {
  const client = twilio(user, token, { accountSid: sid });
  client.api.baseUrl = baseURL;
  return client;
}

function answer(call, response) {
  assert(twilio.validateRequest(password, call.headers["x-twilio-signature"], call.url, call.fields), "a callback is not signed");
  const twiml = new twilio.twiml.MessagingResponse();
  if (call.url.endsWith("/inbound")) twiml.message(`You said: ${call.fields.Body}`);
  response.setHeader("Content-Type", "text/xml");
  response.end(twiml.toString());
}

main(async () => {
  const { messages } = connect(password);
  const from = "+15555550100";
  const to = "+447700900123";
  const statusCallback = `${ownURL}/status?order=a%20b`;

  const first = await messages.create({ from, to, body: "Привет 😀".repeat(8), statusCallback });
  assert.deepEqual([first.status, first.to, first.numSegments, first.direction, first.errorCode], ["queued", to, "2", "outbound-api", null]);
  assert(Math.abs(first.dateCreated - Date.now()) < 600_000);
  await called(({ fields }) => fields.MessageSid === first.sid && fields.MessageStatus === "delivered");
  const fetched = await messages(first.sid).fetch();
  assert.deepEqual([fetched.status, fetched.body], ["delivered", first.body]);
  assert(fetched.dateSent >= first.dateCreated);

  const lost = await messages.create({ from, to: "+447700900901", body: "Hello", statusCallback });
  await called(({ fields }) => fields.MessageSid === lost.sid && fields.MessageStatus === "undelivered" && fields.ErrorCode === "30003");

  const messagingServiceSid = "MG00000000000000000000000000000001";
  const later = await messages.create({ messagingServiceSid, to, body: "Later", scheduleType: "fixed", sendAt: new Date(Date.now() + 3_600_000) });
  assert.deepEqual([later.status, later.from], ["scheduled", from]);
  const canceled = await messages(later.sid).update({ status: "canceled" });
  assert.deepEqual([canceled.status, canceled.messagingServiceSid], ["canceled", messagingServiceSid]);

  const sids = (list) => list.map((m) => m.sid);
  assert.deepEqual(sids(await messages.list({ pageSize: 1 })), [later.sid, lost.sid, first.sid]);
  assert.deepEqual(sids(await messages.list({ to, pageSize: 1, dateSentAfter: first.dateCreated })), [later.sid, first.sid]);
  assert.deepEqual(await messages.list({ dateSentBefore: new Date(Date.now() - 86_400_000) }), []);
  const second = await (await messages.page({ pageSize: 2 })).nextPage();
  assert.deepEqual(sids((await second.previousPage()).instances), [later.sid, lost.sid]);

  await messages.create({ from, to, body: "Are you there?" });
  const { fields } = await called((call) => call.url.endsWith("/inbound"));
  assert.deepEqual([fields.From, fields.To, fields.Body], [to, from, "Да & <yes>"]);
  await until(async () => (await messages.list({ to })).some((m) => m.body === "You said: Да & <yes>" && m.status === "delivered"));

  const made = await fetch(`${baseURL}/v1/accounts/app/keys`, { method: "POST", headers: { Authorization: `Basic ${btoa(`app:${password}`)}` } });
  const key = await made.json();
  assert.equal((await connect(key.secret, key.id).messages(first.sid).fetch()).sid, first.sid);

  await assert.rejects(messages.create({ from, to: "nobody", body: "Hello" }), { code: 21211, status: 400 });
  await assert.rejects(messages.create({ from, to, mediaUrl: [`${ownURL}/a.png`] }), { code: 21620, status: 400 });
  await assert.rejects(messages("SM" + "f".repeat(32)).fetch(), { code: 20404, status: 404 });
  await assert.rejects(connect("wrong").messages.list(), { code: 20003, status: 401 });
}, answer);
