// Infobip's SDK against the simulated Infobip. It speaks version 2, and returns its errors where others throw them.
const { baseURL, ownURL, called, main, password } = require("./sdk");
const assert = require("assert/strict");
const { AuthType, Infobip } = require("@infobip-api/sdk");

main(async () => {
  const connect = (apiKey) => new Infobip({ baseUrl: baseURL, apiKey, authType: AuthType.ApiKey }).channels.sms;
  const sms = connect(password);
  const destinations = [{ to: "447700900905", messageId: "ours-1" }, { to: "447700900903" }];
  const request = { messages: [{ from: "Shop", destinations, text: "Hello", notifyUrl: `${ownURL}/status`, notifyContentType: "application/json" }] };

  const { data } = await sms.send(request);
  assert.deepEqual(data.messages.map((m) => m.status.groupName), ["PENDING", "REJECTED"]);
  await called(({ fields }) => fields.results.some((r) => r.messageId === "ours-1" && r.status.groupName === "DELIVERED"));
  await called(({ fields }) => fields.results.some((r) => r.text === "YES" && r.from === "447700900905"));
  const reports = await sms.reports.get({ messageId: "ours-1" });
  assert.equal(reports.data.results[0].status.name, "DELIVERED_TO_HANDSET");

  const { response } = await connect("wrong").send(request);
  assert.deepEqual([response.status, response.data.requestError.serviceException.messageId], [401, "UNAUTHORIZED"]);
});
