// Every page works without the scripts. They are joined into one module.

// Pages are rendered in the browser's time zone. The login page comes first, so the rest know it.
const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `smsgw_zone=${zone}; Path=/; Max-Age=31536000; SameSite=Lax`;

// A filter's address leaves out what is empty, and has a zone only where it has a time.
for (const form of document.querySelectorAll("form:not([method])")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) {
      if (value === "") formData.delete(name);
    }
    if (form.querySelector("[name=tz][type=hidden]") && !formData.has("since") && !formData.has("until")) {
      formData.delete("tz");
    }
  });
}

// A double click posts a form once. Going back to its page makes it work again.
let posted = false;
addEventListener("pageshow", () => (posted = false));
addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (posted) event.preventDefault();
  posted = true;
  setTimeout(() => (posted = false), 5000); // the user may have stopped the request
});

// On a phone, filters that are not in use make room for the results.
for (const more of document.querySelectorAll("details.more")) {
  const used = [...more.querySelectorAll("select, input:not([type=hidden])")].some((field) => (field.type === "checkbox" ? field.checked : field.value));
  more.open = used || !matchMedia("(width < 44rem)").matches;
}

document.getElementById("zones")?.append(...Intl.supportedValuesOf("timeZone").map((name) => new Option(name)));
