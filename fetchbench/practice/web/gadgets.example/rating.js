customElements.define("gadget-verdict", class extends HTMLElement {
  connectedCallback() {
    this.replaceChildren();
    this.attachShadow({ mode: "open" }).innerHTML = `
      <p>We left it in a rain barrel for a fortnight, and it reported the temperature of the water
      without missing a reading. Pairing it with the gateway took under a minute.</p>
      <p>The companion app is plain, and the bolts are not included. Even so, this is the first
      sensor we have forgotten we owned, which is high praise.</p>`;
  }
});
