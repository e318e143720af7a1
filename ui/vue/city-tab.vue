<template>
  <tab-frame ref="tab" name="city" :active="active" :dark="dark" @watching="$event === 'you' && focusCity()">
    <template #controls="{ fixed, frame }">
      <span class="joined pedals" :class="{ dimmed: !canDrive(frame) }" @keydown="$event.repeat && $event.key === 'Enter' && $event.preventDefault()">
        <button v-for="pedal in fixed.pedals" :key="pedal.action" :aria-disabled="String(!canDrive(frame))" @click="press(pedal, $event)">{{ pedal.label }}</button>
      </span>
    </template>
    <template #standing="{ status, drawn: { moment } }">
      <button v-if="status.mode === 'you' && moment.over" class="small main" @click="nextTrip">Next trip (Enter)</button>
      <span v-else class="joined">
        <meter :value="moment.deadline.left" :max="moment.deadline.of" aria-label="Deadline"></meter>
        <span class="deadline" data-test="deadline">{{ moment.deadline.words }}</span>
      </span>
    </template>

    <template #scene="{ world, status, frame, drawn, glide, flowing }">
      <city-canvas ref="city" :tabindex="status.mode === 'you' ? 0 : null" v-bind="{ world, frame, drawn, glide, flowing, dark }" :zoomed="isZoomed(world)" @size="size = $event"></city-canvas>
      <div class="legend">
        <span v-for="(label, key) in legend" :key="key"><i :class="`key-${key}`"></i>{{ label }}</span>
        <button class="small last" @click="follow = !isZoomed(world)">{{ isZoomed(world) ? "Whole city" : "Follow the cab" }}</button>
      </div>
    </template>

    <template #now="{ status, send }">
      <div v-if="status.mode === 'you'" class="driver">
        <p class="muted">{{ keysDrive ? "Each arrow key is one tick." : "Click the city to drive with the keys." }}</p>
        <p data-test="record">{{ status.record || "Finish a trip to be graded." }}</p>
        <button v-if="status.record" class="small" @click="send('forget_trips').then(focusCity)">Clear my trips</button>
      </div>
    </template>

    <template #map="{ fixed, learning, drawn, send }">
      <policy-card :layout="fixed.map" :map="learning.map" :lessons="learning.lessons" :current="drawn.moment.state" :send="send"></policy-card>
    </template>
  </tab-frame>
</template>

<script>
const SMALLEST_BLOCK = 50; // pixels. A city that would be drawn smaller is followed, until the user says otherwise

module.exports = {
  props: ["active", "dark", "offline"],
  inject: ["remember"],
  data: () => ({
    follow: null,
    size: [0, 0],
    keysDrive: true,
    legend: { cab: "cab", car: "car, intent", red: "red", green: "green", route: "route", flag: "destination", violation: "violation", accident: "accident" },
  }),
  created() {
    this.remember(this, "city", ["follow"]);
    addEventListener("keydown", this.onKey);
    for (const type of ["focusin", "focusout"]) addEventListener(type, () => setTimeout(() => (this.keysDrive = this.hasTheKeys())));
  },
  methods: {
    isZoomed({ width, height }) {
      return this.follow ?? Math.min(this.size[0] / width, this.size[1] / height) < SMALLEST_BLOCK;
    },
    canDrive(frame) {
      return !frame.moment.over && !frame.back && !this.offline;
    },
    // A button, a field or the map that has the focus keeps its keys.
    hasTheKeys() {
      const focused = document.activeElement;
      return focused === this.$refs.city?.$el || (focused === document.body && !this.$refs.tab.formOpen);
    },
    async focusCity() {
      await this.$nextTick();
      this.$refs.city.$el.focus({ preventScroll: true });
    },
    onKey(event) {
      const { manual, fixed, frame, status } = this.$refs.tab;
      if (!manual || status.work || !this.active || !this.hasTheKeys() || event.ctrlKey || event.metaKey || event.altKey) return;
      const pedal = fixed.pedals.find(({ keys }) => keys.includes(event.key.toLowerCase()));
      if (pedal) event.preventDefault();
      if (event.repeat) return;
      if (pedal) this.drive(pedal);
      else if (event.key === "Enter" && frame.moment.over) this.nextTrip();
    },
    press(pedal, click) {
      if (click.detail) this.focusCity(); // after the mouse, the keys still drive
      this.drive(pedal);
    },
    drive({ action }) {
      if (this.canDrive(this.$refs.tab.frame)) this.$refs.tab.send("drive", { action });
    },
    nextTrip() {
      this.focusCity();
      this.$refs.tab.send("next_trip");
    },
  },
};
</script>
