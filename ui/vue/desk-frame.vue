<!-- What both tabs share: play, tick, speed, training with progress, settings, download, and messages. -->
<template>
  <main class="desk">
    <div class="desk-actions">
      <span class="muted ellipsis" data-test="world" :title="caption">{{ caption }}</span>
      <button @click="formOpen = !formOpen" :aria-pressed="String(formOpen)">Settings</button>
      <button @click="save" :disabled="saving">{{ saving ? "Packing…" : "Download" }}</button>
      <slot name="actions"></slot>
    </div>
    <section class="stage">
      <div class="toolbar">
        <button class="wide" @click="playing ? pause() : play()" :disabled="working || manual">{{ playing ? "Pause" : "Play" }}</button>
        <button @click="once" :disabled="working || manual">One tick</button>
        <label class="speed">
          <input type="range" aria-label="Speed" min="0" :max="speeds.length - 1" v-model.number="notch" />
          <span>{{ speeds[notch] }}/s</span>
        </label>
        <button @click="reset()">Reset</button>
        <span class="grow"></span>
        <template v-if="working">
          <progress :value="progress.done - workFrom" :max="workUntil - workFrom"></progress>
          <button @click="workUntil = 0">Cancel</button>
        </template>
        <template v-else>
          <span class="joined">
            <button @click="trainSome" :disabled="finished">Train</button>
            <input v-model="amount" :aria-label="`How many ${unit}`" inputmode="numeric" @keydown.enter="trainSome" />
            <span class="muted">{{ unit }}</span>
          </span>
          <button class="main" @click="work(progress.total)" :disabled="finished">Finish training</button>
        </template>
      </div>
      <div v-if="message && !formOpen" class="message" :class="{ failed }" :role="failed ? 'alert' : 'status'">
        <span>{{ message }}</span>
        <slot name="remedies"></slot>
        <button aria-label="Dismiss" @click="message = ''">×</button>
      </div>
      <slot name="stage" :duration="duration"></slot>
    </section>
    <aside><slot name="side"></slot></aside>
    <settings-form v-if="formOpen" :fields="form" :error="failed ? message : ''" @apply="reset" @close="formOpen = false"></settings-form>
  </main>
</template>

<script>
module.exports = {
  props: ["ask", "active", "caption", "unit", "usualAmount", "manual"],
  data() {
    return {
      speeds: [1, 2, 3, 5, 10, 20, 30, 60],
      notch: 1,
      playing: false,
      progress: { done: 0, total: 0 },
      workFrom: 0,
      workUntil: 0,
      amount: this.usualAmount,
      form: [],
      formOpen: false,
      saving: false,
      message: "",
      failed: false,
      turn: 0, // counts interruptions: a loop ends when the turn is not the one it started in
    };
  },
  computed: {
    duration() {
      return this.manual ? 220 : 1000 / this.speeds[this.notch];
    },
    working() {
      return this.workUntil > 0;
    },
    finished() {
      return this.progress.done >= this.progress.total;
    },
  },
  watch: {
    active(shown) {
      if (!shown && this.playing) this.pause();
    },
  },
  mounted() {
    this.start("open");
  },
  beforeDestroy() {
    this.interrupt();
  },
  methods: {
    // Sends a command and shows its reply. Null means that it failed.
    async send(command, args) {
      const reply = Object.freeze(await this.ask(command, args));
      if (reply.error) {
        this.complain(reply.error);
        return null;
      }
      if (reply.form) this.form = reply.form;
      if (reply.progress) this.progress = reply.progress;
      if ("notice" in reply) [this.message, this.failed] = [reply.notice, false];
      this.$emit("reply", reply);
      return reply;
    },
    complain(message) {
      this.interrupt();
      [this.message, this.failed] = [message, true];
    },
    interrupt() {
      this.pause();
      this.workUntil = 0;
    },
    pause() {
      this.playing = false;
      this.turn++;
    },
    async start(command, args) {
      this.interrupt();
      const reply = await this.send(command, args);
      if (!reply) return;
      this.formOpen = false;
      if (reply.world.loaded) this.work(this.progress.total);
      else this.play();
    },
    reset(typed) {
      this.start("reset", { typed });
    },
    async watch(what) {
      this.interrupt();
      document.activeElement.blur(); // or the space bar would press this button again
      if (!(await this.send("watch", what))) return;
      await this.$nextTick();
      this.play();
    },
    once() {
      this.pause();
      this.send("tick");
    },
    async play() {
      this.pause();
      const turn = this.turn;
      this.playing = this.active && !this.manual;
      while (this.playing && turn === this.turn) {
        const asked = performance.now();
        const reply = await this.send("tick", { charts: this.duration > 400 });
        const lingers = reply?.frame.mind.over && this.duration >= 100;
        const wait = asked + this.duration + (lingers ? 700 : 0) - performance.now();
        await new Promise((resolve) => setTimeout(resolve, wait));
        if (document.hidden) await new Promise(requestAnimationFrame);
      }
    },
    trainSome() {
      const amount = Number(String(this.amount).replace(/[, ]/g, ""));
      if (!Number.isInteger(amount) || amount < 1) return this.complain(`The number of ${this.unit} must be a whole number, 1 or more.`);
      this.work(Math.min(this.progress.done + amount, this.progress.total));
    },
    async work(until) {
      this.pause();
      const turn = this.turn;
      if (this.failed) [this.message, this.failed] = ["", false];
      [this.workFrom, this.workUntil] = [this.progress.done, until];
      while (this.progress.done < this.workUntil) await this.send("work", { until });
      this.workUntil = 0;
      if (turn === this.turn) this.watch({ mode: "test-drive" });
    },
    async save() {
      this.saving = true;
      const reply = await this.send("download");
      this.saving = false;
      if (!reply) return;
      const bytes = Uint8Array.from(atob(reply.file.content), (letter) => letter.charCodeAt(0));
      const link = Object.assign(document.createElement("a"), { download: reply.file.name });
      link.href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60000);
    },
  },
};
</script>
