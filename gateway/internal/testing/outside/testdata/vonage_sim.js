// Vonage's SDK against the simulated Vonage.
const { baseURL, ownURL, called, main, sid, password } = require("./sdk");
const assert = require("assert/strict");
const { AlgorithmTypes } = require("@vonage/auth");
const { SMS } = require("@vonage/sms");

main(async () => {
  const sms = new SMS({ apiKey: sid, apiSecret: password }, { restHost: baseURL });
  const isSigned = ({ fields }) => sms.verifySignature(fields.sig, fields, "signing", AlgorithmTypes.sha256hmac);
  const send = (to) => sms.send({ from: "Shop", to, text: "Ж".repeat(71), type: "unicode", ttl: 60_000, clientRef: "a&b=c", callback: `${ownURL}/status` });

  const { messages } = await send("447700900905");
  assert.equal(messages.length, 2);
  for (const part of messages) {
    const receipt = await called(({ fields }) => fields.messageId === part.messageId);
    assert.deepEqual([receipt.fields.status, receipt.fields["client-ref"], isSigned(receipt)], ["delivered", "a&b=c", true]);
  }
  assert(isSigned(await called(({ fields }) => fields.text === "YES" && fields.msisdn === "447700900905")));

  await assert.rejects(send("447700900903"), (error) => error.getFailedMessages()[0].status === "6");
});
