<template>
  <section class="card mind">
    <crossing-view :state="state"></crossing-view>
    <div>
      <h2>The cab's mind <small v-if="mind">{{ mind.testing ? "no exploring, no learning" : `epsilon ${mind.epsilon.toFixed(2)}` }}</small></h2>
      <p class="senses" data-test="senses">{{ state.words }}</p>
      <template v-if="mind">
        <value-bars :values="mind.q" :marked="1 << mind.action"></value-bars>
        <verdict-line :mind="mind" who="It" :how="mind.explored ? 'explored' : 'chosen'"></verdict-line>
      </template>
    </div>
  </section>
</template>

<script>
module.exports = {
  props: ["states", "mind", "ahead"],
  computed: {
    state() {
      return this.states[this.mind ? this.mind.state : this.ahead];
    },
  },
};
</script>
