<?xml version="1.0" encoding="utf-8"?>
<sentences>
  <sentence>
    <text>The soup was delicious and the waiter was friendly.</text>
    <aspectTerms>
      <aspectTerm term="soup" polarity="positive" from="4" to="8"/>
      <aspectTerm term="waiter" polarity="positive" from="31" to="37"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Cold fish, soggy chips and a rude waiter.</text>
    <aspectTerms>
      <aspectTerm term="fish" polarity="negative" from="5" to="9"/>
      <aspectTerm term="chips" polarity="negative" from="17" to="22"/>
      <aspectTerm term="waiter" polarity="negative" from="34" to="40"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>We loved the fresh bread and the chowder.</text>
    <aspectTerms>
      <aspectTerm term="bread" polarity="positive" from="19" to="24"/>
      <aspectTerm term="chowder" polarity="positive" from="33" to="40"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The soup was bland and the bread was stale.</text>
    <aspectTerms>
      <aspectTerm term="soup" polarity="negative" from="4" to="8"/>
      <aspectTerm term="bread" polarity="negative" from="27" to="32"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Great chowder! I would eat it every day.</text>
    <aspectTerms>
      <aspectTerm term="chowder" polarity="positive" from="6" to="13"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>I don't like the fish here.</text>
    <aspectTerms>
      <aspectTerm term="fish" polarity="negative" from="17" to="21"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The pie was excellent but the service was slow.</text>
    <aspectTerms>
      <aspectTerm term="pie" polarity="positive" from="4" to="7"/>
      <aspectTerm term="service" polarity="negative" from="30" to="37"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Terrible coffee and a dry pie.</text>
    <aspectTerms>
      <aspectTerm term="coffee" polarity="negative" from="9" to="15"/>
      <aspectTerm term="pie" polarity="negative" from="26" to="29"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Fresh fish, crisp chips, perfect coffee :)</text>
    <aspectTerms>
      <aspectTerm term="fish" polarity="positive" from="6" to="10"/>
      <aspectTerm term="chips" polarity="positive" from="18" to="23"/>
      <aspectTerm term="coffee" polarity="positive" from="33" to="39"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The bread was nice but the soup was awful.</text>
    <aspectTerms>
      <aspectTerm term="bread" polarity="positive" from="4" to="9"/>
      <aspectTerm term="soup" polarity="negative" from="27" to="31"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The chips were great and the fish was delicious.</text>
    <aspectTerms>
      <aspectTerm term="chips" polarity="positive" from="4" to="9"/>
      <aspectTerm term="fish" polarity="positive" from="29" to="33"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Never again. The chowder was cold and awful.</text>
    <aspectTerms>
      <aspectTerm term="chowder" polarity="negative" from="17" to="24"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The cabin was clean and the crew was friendly.</text>
    <aspectTerms>
      <aspectTerm term="cabin" polarity="positive" from="4" to="9"/>
      <aspectTerm term="crew" polarity="positive" from="28" to="32"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The ferry was late and the cabin was dirty.</text>
    <aspectTerms>
      <aspectTerm term="ferry" polarity="negative" from="4" to="9"/>
      <aspectTerm term="cabin" polarity="negative" from="27" to="32"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>A smooth crossing, with a great view from the deck.</text>
    <aspectTerms>
      <aspectTerm term="crossing" polarity="positive" from="9" to="17"/>
      <aspectTerm term="view" polarity="positive" from="32" to="36"/>
      <aspectTerm term="deck" polarity="neutral" from="46" to="50"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The crew was rude and the deck was crowded.</text>
    <aspectTerms>
      <aspectTerm term="crew" polarity="negative" from="4" to="8"/>
      <aspectTerm term="deck" polarity="negative" from="26" to="30"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>We loved the deck and the helpful crew.</text>
    <aspectTerms>
      <aspectTerm term="deck" polarity="positive" from="13" to="17"/>
      <aspectTerm term="crew" polarity="positive" from="34" to="38"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Awful crossing. The cabin was cold and noisy.</text>
    <aspectTerms>
      <aspectTerm term="crossing" polarity="negative" from="6" to="14"/>
      <aspectTerm term="cabin" polarity="negative" from="20" to="25"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The ferry was comfortable and the tickets were cheap.</text>
    <aspectTerms>
      <aspectTerm term="ferry" polarity="positive" from="4" to="9"/>
      <aspectTerm term="tickets" polarity="positive" from="34" to="41"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The tickets were expensive and the ferry was dirty.</text>
    <aspectTerms>
      <aspectTerm term="tickets" polarity="negative" from="4" to="11"/>
      <aspectTerm term="ferry" polarity="negative" from="35" to="40"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Excellent crew and a comfortable cabin!</text>
    <aspectTerms>
      <aspectTerm term="crew" polarity="positive" from="10" to="14"/>
      <aspectTerm term="cabin" polarity="positive" from="33" to="38"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>The view was nice, but the crossing was terrible.</text>
    <aspectTerms>
      <aspectTerm term="view" polarity="positive" from="4" to="8"/>
      <aspectTerm term="crossing" polarity="negative" from="27" to="35"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>Not a bad crossing: the ferry was clean and the crew was great.</text>
    <aspectTerms>
      <aspectTerm term="crossing" polarity="positive" from="10" to="18"/>
      <aspectTerm term="ferry" polarity="positive" from="24" to="29"/>
      <aspectTerm term="crew" polarity="positive" from="48" to="52"/>
    </aspectTerms>
  </sentence>
  <sentence>
    <text>I can't recommend this ferry. The cabin was awful and the tickets were late.</text>
    <aspectTerms>
      <aspectTerm term="ferry" polarity="negative" from="23" to="28"/>
      <aspectTerm term="cabin" polarity="negative" from="34" to="39"/>
      <aspectTerm term="tickets" polarity="negative" from="58" to="65"/>
    </aspectTerms>
  </sentence>
</sentences>
