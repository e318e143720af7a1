<!-- What both tabs share. Python keeps the state: each reply brings the parts of it that have changed. -->
<template>
  <div class="tab">
    <div class="actions">
      <span class="muted world" data-test="world" :title="world && world.words">{{ world && world.words }}</span>
      <button ref="settings" :disabled="!form" :aria-pressed="String(formOpen)" @click="formOpen = !formOpen">Settings</button>
      <button @click="send('reset')">Reset</button>
      <file-buttons :name="name" :send="send" :ready="!!status" @failed="error = { text: $event }"></file-buttons>
    </div>
    <section class="stage">
      <run-controls v-if="fixed" :name="name" :status="status" :fixed="fixed" :send="send" @watch="watch"></run-controls>
      <template v-if="fixed">
        <div v-if="status.work" class="toolbar player">
          <button :class="{ wide: !cancelling }" @click="$event.detail > 1 || (cancelling = true)">{{ cancelling ? status.work.stopping : "Cancel" }}</button>
          <progress :value="status.work.done" :max="status.work.of"></progress>
          <span v-if="slow && $root.connectionStatus === 'connected'" class="muted" role="status" data-test="slow">{{ status.work.slow }}</span>
          <span class="phase" data-test="work">{{ status.work.words }}</span>
        </div>
        <div v-else class="toolbar player">
          <slot v-if="manual" name="controls" v-bind="shared"></slot>
          <template v-else>
            <button class="wide" @click="playing ? pause() : play()">{{ playing ? "Pause" : "Play" }}</button>
            <button @click="once">One tick</button>
            <label class="speed">
              <input type="range" aria-label="Speed" min="0" :max="speeds.length - 1" v-model.number="notch" />
              <span>{{ speeds[notch] }}/s</span>
            </label>
          </template>
          <span class="standing">
            <span class="phase" data-test="phase">{{ drawn.moment.phase }}{{ drawn.back ? `, ${drawn.when}` : "" }}</span>
            <slot name="standing" v-bind="shared"></slot>
          </span>
        </div>
      </template>
      <!-- Below the controls, so that a message does not move them. -->
      <message-list :error="formOpen ? null : error" :notice="notice" :testing="testing" :edit="edit" :send="send" @read="error = null"></message-list>
      <div v-if="fixed" class="scene" :class="{ dimmed: status.work, earlier: drawn.back }">
        <slot name="scene" v-bind="shared"></slot>
      </div>
    </section>
    <aside v-if="fixed">
      <div class="moments">
        <now-card :frame="drawn" @now="lookBack(0)"><slot name="now" v-bind="shared"></slot></now-card>
        <move-card :frame="drawn" :busy="!!status.work" @look="lookBack"></move-card>
      </div>
      <learning-card :learning="learning" :dark="dark" @test="send('test_again')"></learning-card>
      <slot name="map" v-bind="shared"></slot>
    </aside>
    <settings-form v-if="formOpen && form" v-model="draft" :groups="form" :error="error" @apply="apply" @close="closeForm"></settings-form>
    <question-dialog v-if="question && active" :question="question" @choose="choose"></question-dialog>
  </div>
</template>

<script>
const FROM_PYTHON = ["fixed", "world", "form", "status", "learning", "notice", "testing", "question", "edit", "watchesFiles"];
const BACKGROUND = ["tick", "work", "refresh", "check_files"]; // not asked for by the user, so they leave an error standing
const FLOWING_MS = 100; // ticks this short run into each other, and longer ones come to rest
const SLOW_MS = 1000; // for a slice of work
const LINGER_MS = 700; // at the end of a trip

module.exports = {
  props: ["name", "active", "dark"],
  inject: ["ask", "remember", "goTo", "frames"],
  data: () => ({
    ...Object.fromEntries(FROM_PYTHON.map((name) => [name, null])),
    frame: null, // what the cars are moving to
    drawn: null, // what the lights and the cards show: `frame`, once the cars are there
    speeds: [1, 2, 3, 5, 10, 20, 30, 60],
    notch: 1,
    playing: true,
    cancelling: false, // until Python has ended the work, which may be after a reload
    slow: false,
    formOpen: false,
    draft: {}, // typed into the form, and not yet applied
    error: null,
  }),
  computed: {
    manual() {
      return this.status?.mode === "you";
    },
    duration() {
      return this.manual ? 350 : 1000 / this.speeds[this.notch];
    },
    flowing() {
      return this.duration <= FLOWING_MS;
    },
    glide() {
      return this.flowing ? this.duration : 0.4 * this.duration;
    },
    shared() {
      const { fixed, world, status, learning, frame, drawn, glide, flowing, send } = this;
      return { fixed, world, status, learning, frame, drawn, glide, flowing, send };
    },
  },
  watch: {
    active: "run",
    notch() {
      this.hurry();
    },
  },
  created() {
    this.frames[this.name] = this;
    this.remember(this, this.name, ["notch", "playing", "cancelling", "formOpen", "draft"]);
    this.send("open");
    this.watchFiles();
  },
  methods: {
    // Sends a command and shows its reply. Null means that it failed.
    async send(command, args) {
      const asked = this.ask(this.name, command, args);
      if (!BACKGROUND.includes(command)) [this.error, this.userAsked] = [null, asked];
      const reply = await asked;
      if (this.userAsked === asked) this.userAsked = null;
      if (reply.error) {
        this.error = reply.error;
        if (command === "tick" || command === "work") await this.catchUp();
        return null;
      }
      if (reply.tab && reply.tab !== this.name) this.goTo(reply.tab, reply);
      else this.take(reply);
      return reply;
    },
    // The run has stopped at a mistake. If that also keeps it from being shown, the first error is the one to read.
    async catchUp() {
      [this.playing, this.cancelling, this.status] = [false, false, { ...this.status, work: null }];
      const reply = await this.ask(this.name, "catch_up");
      if (!reply.error) this.take(reply);
    },
    take(reply) {
      // Frozen, so that Vue does not watch every number in them.
      for (const name of FROM_PYTHON) if (name in reply) this[name] = Object.freeze(reply[name]);
      if (reply.status && !reply.status.work) this.cancelling = false;
      if (reply.frame && !this.fixed) this.send("open"); // that failed before, and Reset has mended the run
      if (reply.frame) this.show(Object.freeze(reply.frame));
      if (reply.warning) this.error = reply.warning;
      if (reply.applied && this.formOpen) {
        this.draft = {};
        this.closeForm();
      }
      if ("play" in reply) this.playing = reply.play && !reply.frame.back;
      if (reply.play || reply.fixed) this.due = performance.now() + this.duration;
      this.run();
    },
    show(frame) {
      this.land();
      this.frame = frame;
      if (frame.moved && !this.flowing) this.landing = setTimeout(this.land, this.glide);
      else this.land();
    },
    land() {
      clearTimeout(this.landing);
      this.drawn = this.frame;
    },

    // The one loop that asks Python for work or for ticks, for as long as there is reason to.
    async run() {
      if (this.running || !this.fixed) return;
      this.running = true;
      while (this.status.work || (this.playing && this.active && !this.manual && !this.question)) {
        const now = performance.now();
        if (this.userAsked) await this.userAsked; // its reply may change what there is to do
        else if (this.status.work) await this.work();
        else if (document.hidden || now < this.due) await this.sleep(document.hidden ? 200 : Math.ceil(this.due - now));
        else {
          this.due = now + this.duration;
          const reply = await this.send("tick", { charts: this.duration > 400 });
          if (reply?.frame?.moment.over && !this.flowing) this.due += LINGER_MS;
        }
      }
      this.running = false;
    },
    async work() {
      const timer = setTimeout(() => (this.slow = true), SLOW_MS);
      await this.send(this.cancelling ? "cancel" : "work");
      clearTimeout(timer);
      this.slow = false;
    },
    sleep(milliseconds) {
      return new Promise((resolve) => setTimeout((this.wake = resolve), milliseconds));
    },
    hurry() {
      this.due = 0;
      this.wake?.();
    },
    play() {
      this.playing = true;
      this.hurry();
      this.run();
    },
    pause() {
      if (this.playing && this.status.mode === "training") this.send("refresh");
      this.playing = false;
      this.land();
    },
    once() {
      this.pause();
      if (this.frame.back) this.lookBack(this.frame.back - 1);
      else this.send("tick");
    },
    lookBack(moves) {
      this.pause();
      this.send("look_back", { moves });
    },
    async watch(mode) {
      if (await this.send("watch", { mode })) this.$emit("watching", mode);
    },

    apply(typed) {
      this.send("apply", { typed });
    },
    choose(option) {
      this.question = null;
      this.send("choose", { option });
    },
    closeForm() {
      this.formOpen = false;
      this.$nextTick(() => this.$refs.settings.focus({ preventScroll: true }));
    },
    async watchFiles() {
      if (this.watchesFiles && this.active && !document.hidden) await this.send("check_files");
      setTimeout(this.watchFiles, 700);
    },
  },
};
</script>
