<template>
  <section class="card mind">
    <crossing-view :state="state"></crossing-view>
    <div>
      <h2>You drive <small>left and right are the driver's</small></h2>
      <p class="senses" data-test="senses">{{ state.words }}</p>
      <div class="toolbar">
        <button v-for="[action, label] in pedals" :key="action" @click="$emit('drive', action)">{{ label }}</button>
      </div>
      <verdict-line v-if="mind" :mind="mind" who="You"></verdict-line>
      <p v-else class="verdict muted">Each key is one tick.</p>
      <p data-test="record">
        <template v-if="record.safety">
          {{ record.test_trials }} {{ record.test_trials > 1 ? "trips" : "trip" }}: safety <strong>{{ record.safety }}</strong>, reliability <strong>{{ record.reliability }}</strong>
        </template>
        <span v-else class="muted">Finish a trip to be graded.</span>
      </p>
    </div>
  </section>
</template>

<script>
module.exports = {
  props: ["state", "mind", "record"],
  data: () => ({ pedals: [[2, "← left"], [1, "↑ forward"], [3, "→ right"], [0, "↓ wait"]] }),
};
</script>
