<template>
  <desk-frame ref="desk" :ask="ask" :active="active" :caption="world && world.words" unit="trials" usual-amount="100" :manual="driving" @reply="take">
    <template #actions>
      <button @click="$refs.file.click()">Upload</button>
      <input ref="file" type="file" accept=".json,.txt,.zip" hidden @change="pick" />
    </template>
    <template #remedies>
      <button v-for="order in orders()" :key="order" @click="upload(order)">{{ order }}</button>
    </template>

    <template #stage="{ duration }">
      <div class="toolbar">
        <span class="segments" role="group" aria-label="Who drives">
          <button v-for="(label, name) in modes" :key="name" :aria-pressed="String(mode === name)" :disabled="name === 'study' && finished" @click="$refs.desk.watch({ mode: name })">{{ label }}</button>
        </span>
        <span class="ellipsis" data-test="phase">{{ phase }}</span>
        <span class="grow"></span>
        <template v-if="frame">
          <meter :value="frame.after.ticksLeft" :max="frame.after.deadline" aria-label="Deadline"></meter>
          <span class="deadline" data-test="deadline">{{ frame.after.ticksLeft }} of {{ frame.after.deadline }} ticks left</span>
        </template>
      </div>
      <city-canvas v-if="frame" :world="world" :frame="frame" :duration="duration" :dark="dark" :active="active"></city-canvas>
    </template>

    <template #side>
      <template v-if="learning && states">
        <driver-card v-if="driving" :state="states[ahead]" :mind="frame.mind" :record="record" @drive="drive"></driver-card>
        <mind-card v-else :states="states" :mind="frame.mind" :ahead="ahead"></mind-card>
        <learning-card :learning="learning" :dark="dark"></learning-card>
        <policy-card :states="states" :policy="learning.policy" :lessons="learning.lessons" :current="driving || !frame.mind ? ahead : frame.mind.state"></policy-card>
      </template>
    </template>
  </desk-frame>
</template>

<script>
const KEYS = { ArrowDown: 0, " ": 0, s: 0, ArrowUp: 1, w: 1, ArrowLeft: 2, a: 2, ArrowRight: 3, d: 3 };
const LARGEST_UPLOAD_MB = 11; // in base64 it must fit one 16 MB message
const SHOWN = ["world", "states", "frame", "learning", "mode", "progress", "ahead", "record"];

module.exports = {
  props: ["ask", "active", "dark"],
  data: () => ({
    ...Object.fromEntries(SHOWN.map((name) => [name, null])),
    modes: { study: "Training", "test-drive": "Test drive", you: "You drive" },
  }),
  computed: {
    driving() {
      return this.mode === "you";
    },
    finished() {
      return !!this.progress && this.progress.done >= this.progress.total;
    },
    phase() {
      if (!this.progress) return "";
      const { done, train, total } = this.progress;
      const count = (number) => number.toLocaleString("en");
      if (this.driving) return "Use the arrow keys";
      if (this.mode !== "study") {
        return this.world.loaded ? "The loaded policy" : `Its best, after ${count(Math.min(done, train))} of ${count(train)} trials`;
      }
      const trial = Math.min(this.frame.mind?.trial === done ? done : done + 1, total);
      return trial <= train ? `Trial ${count(trial)} of ${count(train)}` : `Test ${count(trial - train)} of ${count(total - train)}`;
    },
  },
  mounted() {
    addEventListener("keydown", this.press);
  },
  beforeDestroy() {
    removeEventListener("keydown", this.press);
  },
  methods: {
    take(reply) {
      // Frozen, so that Vue does not watch every number in them.
      for (const name of SHOWN) if (name in reply) this[name] = Object.freeze(reply[name]);
    },
    press(event) {
      const typing = event.target.closest?.("input:not([type=range]), select");
      if (!this.driving || !this.active || typing || event.ctrlKey || event.metaKey || event.altKey || !(event.key in KEYS)) return;
      event.preventDefault();
      this.drive(KEYS[event.key]);
    },
    async drive(action) {
      if (this.frame.mind?.over) return; // no key counts before the new trip is on show
      const reply = await this.$refs.desk.send("tick", { action });
      if (reply?.frame.mind.over) setTimeout(() => this.driving && this.$refs.desk.send("next_trip"), 900);
    },
    pick(event) {
      const [file] = event.target.files;
      if (!file) return;
      if (file.size > LARGEST_UPLOAD_MB * 2 ** 20) {
        event.target.value = "";
        return this.$refs.desk.complain(`${file.name} is over ${LARGEST_UPLOAD_MB} MB. Upload its policy.json, or open it with smartcab serve.`);
      }
      const reader = new FileReader();
      reader.onload = () => {
        this.picked = { name: file.name, content: reader.result.split(",")[1] || "" };
        event.target.value = "";
        this.upload();
      };
      reader.readAsDataURL(file);
    },
    upload(features) {
      this.$refs.desk.start("upload", { ...this.picked, features });
    },
    // The orders of features that the message offers, when the original's table leaves its order in doubt.
    orders() {
      return [...(this.$refs.desk?.message || "").matchAll(/^ +--features (\S+)$/gm)].map((match) => match[1]);
    },
  },
};
</script>
